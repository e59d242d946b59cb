"""The GLSL programs with which `stage.py` draws."""

# `rest` is a vertex's place in the mesh's own pose, in body heights. Faces and patterns are painted by it.
# `cover` is positive under the shirt (x), the trousers (y), the shoes (z) and the hair (w).
FIGURE = {
    "vertex_shader": """#version 330
uniform mat4 view;
in vec3 position, normal, rest;
in vec4 cover;
out vec3 v_normal, v_rest;
out vec4 v_cover;

void main() {
    gl_Position = view * vec4(position, 1);
    v_normal = normal;
    v_rest = rest;
    v_cover = cover;
}""",
    "fragment_shader": """#version 330
uniform vec3 sun, tint, skin, hair, shoes, eye, mouth;
uniform float ambient;
uniform sampler2D shirt, trousers;
uniform bool camouflaged;
in vec3 v_normal, v_rest;
in vec4 v_cover;
out vec3 colour;

// Under 1 inside an oval that is `rise` above `centre`, on both sides of the face.
float oval(vec3 centre, float rise, vec2 size) {
    return length((vec2(abs(v_rest.x), v_rest.z - rise) - centre.xz) / size);
}

vec3 face() {
    vec3 paint = skin * mix(.72, 1., smoothstep(.6, 1.3, oval(eye, .001, vec2(.013, .009))));  // sockets
    if (oval(eye, 0., vec2(.0072, .003)) < 1.) paint = oval(eye, 0., vec2(.0036)) < 1. ? vec3(.08) : vec3(.8);
    if (oval(eye, .011, vec2(.012, .0022)) < 1.) paint = .6 * hair;  // brows
    if (oval(mouth, 0., vec2(.014, .0045)) < 1.) paint = skin * vec3(.82, .55, .56);
    return paint;
}

void main() {
    vec2 uv = vec2(v_rest.x + .6 * v_rest.y, v_rest.z) * 2.2;
    vec3 paint = v_rest.y < eye.y + .008 ? face() : skin;
    if (v_cover.w > 0.) paint = hair * (1. + .15 * sin(900. * v_rest.x + 3. * sin(200. * v_rest.z)));
    if (v_cover.z > 0.) paint = v_rest.z < .008 ? .3 + .5 * shoes : shoes;  // with pale soles
    if (v_cover.y > 0.) paint = texture(trousers, uv).rgb;
    if (v_cover.x > 0.) paint = texture(shirt, uv).rgb;

    vec3 normal = normalize(v_normal);
    float light = ambient * (.8 + .3 * normal.z) + (1.3 - ambient) * max(dot(normal, sun), 0.);
    colour = paint * tint * light;
    if (camouflaged) colour = texture(shirt, .4 * uv).rgb * tint;
}""",
}

# The figure, flattened onto the floor along the sun's rays.
SHADOW = {
    "vertex_shader": """#version 330
uniform mat4 view;
uniform vec3 sun;
in vec3 position;

void main() { gl_Position = view * vec4(position.xy - sun.xy * position.z / sun.z, .004, 1); }""",
    "fragment_shader": """#version 330
uniform vec3 shade;
out vec3 colour;

void main() { colour = shade; }""",
}

ROOM = {
    "vertex_shader": """#version 330
uniform mat4 view;
in vec3 position;
in vec2 uv;
out vec2 v_uv;

void main() {
    gl_Position = view * vec4(position, 1);
    v_uv = uv;
}""",
    "fragment_shader": """#version 330
uniform sampler2D paint;
uniform vec3 tint;
in vec2 v_uv;
out vec3 colour;

void main() { colour = texture(paint, v_uv).rgb * tint; }""",
}
