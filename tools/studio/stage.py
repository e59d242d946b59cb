"""Draws figures in a room, headless, with OpenGL."""

from functools import cache
from itertools import product

import moderngl
import numpy as np

from . import textures
from .wardrobe import Figure

_FIGURE = {
    "vertex_shader": """#version 330
uniform mat4 view; in vec3 place, normal, rest; in vec4 cover; out vec3 n, p; out vec4 c;
void main() { gl_Position = view * vec4(place, 1); n = normal; p = rest; c = cover; }""",
    "fragment_shader": """#version 330
uniform vec3 sun, tint, skin, hair, shoes, eye, mouth; uniform float ambient; uniform sampler2D shirt, trousers;
uniform bool camouflaged;
in vec3 n, p; in vec4 c; out vec3 colour;
float oval(vec3 centre, float rise, vec2 size) { return length((vec2(abs(p.x), p.z - rise) - centre.xz) / size); }
void main() {
    vec2 uv = vec2(p.x + .6 * p.y, p.z) * 2.2;
    vec3 paint = skin;
    if (p.y < eye.y + .008) {
        paint *= mix(.72, 1., smoothstep(.6, 1.3, oval(eye, .001, vec2(.013, .009))));
        if (oval(eye, 0., vec2(.0072, .003)) < 1.) paint = oval(eye, 0., vec2(.0036)) < 1. ? vec3(.08) : vec3(.8);
        if (oval(eye, .011, vec2(.012, .0022)) < 1.) paint = .6 * hair;
        if (oval(mouth, 0., vec2(.014, .0045)) < 1.) paint = skin * vec3(.82, .55, .56);
    }
    if (c.w > 0.) paint = hair * (1. + .15 * sin(900. * p.x + 3. * sin(200. * p.z)));
    if (c.z > 0.) paint = p.z < .008 ? .3 + .5 * shoes : shoes;
    if (c.y > 0.) paint = texture(trousers, uv).rgb;
    if (c.x > 0.) paint = texture(shirt, uv).rgb;
    vec3 facing = normalize(n);
    colour = paint * tint * (ambient * (.8 + .3 * facing.z) + (1.3 - ambient) * max(dot(facing, sun), 0.));
    if (camouflaged) colour = texture(shirt, .4 * uv).rgb * tint;
}""",
}
_SHADOW = {
    "vertex_shader": """#version 330
uniform mat4 view; uniform vec3 sun; in vec3 place;
void main() { gl_Position = view * vec4(place.xy - sun.xy * place.z / sun.z, .004, 1); }""",
    "fragment_shader": "#version 330\nuniform vec3 shade; out vec3 colour; void main() { colour = shade; }",
}
_ROOM = {
    "vertex_shader": """#version 330
uniform mat4 view; in vec3 place; in vec2 weave; out vec2 uv;
void main() { gl_Position = view * vec4(place, 1); uv = weave; }""",
    "fragment_shader": """#version 330
uniform sampler2D paint; uniform vec3 tint; in vec2 uv; out vec3 colour;
void main() { colour = texture(paint, uv).rgb * tint; }""",
}


@cache
def _context() -> moderngl.Context:
    context = moderngl.create_context(standalone=True, backend="egl")
    context.gc_mode = "auto"
    return context


@cache
def _programs() -> list[moderngl.Program]:
    return [_context().program(**shaders) for shaders in (_FIGURE, _SHADOW, _ROOM)]


class _Actor:
    def __init__(self, figure: Figure) -> None:
        gl, (person, shadow, _) = _context(), _programs()
        self.figure, self.posed = figure, gl.buffer(reserve=len(figure.paint) * 24, dynamic=True)
        triangles = gl.buffer(figure.triangles.astype("i4"))
        paint = (gl.buffer(figure.paint.astype("f4")), "3f 4f", "rest", "cover")
        self.person = gl.vertex_array(person, [(self.posed, "3f 3f", "place", "normal"), paint], triangles)
        self.shadow = gl.vertex_array(shadow, [(self.posed, "3f 12x", "place")], triangles)
        self.fabrics = [_texture(fabric) for fabric in figure.fabrics]


class Stage:
    """A room `reach` metres from the origin to each wall, with random light, and random or `calm` paint."""

    def __init__(
        self, figures: list[Figure], size: tuple[int, int], reach: float, rng: np.random.Generator, calm: bool = False
    ) -> None:
        self._gl, self._actors, self._size = _context(), list(map(_Actor, figures)), size
        self._target = self._gl.simple_framebuffer(size)
        self.casts_shadow = True

        floor = textures.panels(rng, (0.55, 0.5, 0.45), 4) if calm else textures.surface(rng, rng.choice([0, 0, 25]))
        sun, ambient = np.append(rng.normal(size=2), rng.uniform(0.7, 2)), rng.uniform(0.5, 0.9)
        tint = rng.uniform(0.75, 1.25) * rng.normal(1, 0.04, 3)
        self._uniforms = {
            "sun": tuple(sun / np.linalg.norm(sun)),
            "tint": tuple(tint),
            "ambient": ambient,
            "shade": tuple(floor.mean((0, 1)) / 255 * tint * ambient),
            "trousers": 1,
            "camouflaged": False,
        }
        self._boxes: list[tuple[moderngl.VertexArray, moderngl.Texture]] = []
        self.add_box(np.array([[-reach, -reach, 0], [reach, reach, 0]]), floor, rng.uniform(1.5, 5), [2])
        walls = textures.panels(rng, (0.68, 0.73, 0.78), 8) if calm else textures.surface(rng, rng.integers(0, 120))
        self.add_box(np.array([[-reach, -reach, 0], [reach, reach, 2 * reach]]), walls, rng.uniform(4, 10), [0, 1])

    def camouflage(self, pattern: np.ndarray) -> None:
        """Paint the figure and the room in one pattern, without light or shadow."""
        paint = _texture(pattern)
        self._actors[0].fabrics[0], self._boxes = paint, [(box, paint) for box, _ in self._boxes]
        self._uniforms["camouflaged"], self.casts_shadow = True, False

    def add_box(self, corners: np.ndarray, paint: np.ndarray, tile: float, axes: list[int]) -> None:
        """The faces across `axes` of the box between two corners, with `paint` repeated every `tile` metres."""
        rows = []
        for axis, end in product(axes, np.unique(corners, axis=0)):
            across = [other for other in range(3) if other != axis]
            for choice in ((0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)):
                place = end.astype(float)
                place[across] = corners[choice, across]
                rows.append([*place, *place[across] / tile])
        faces = self._gl.buffer(np.array(rows, "f4"))
        self._boxes.append((self._gl.vertex_array(_programs()[2], faces, "place", "weave"), _texture(paint)))

    def draw(self, projection: np.ndarray, *poses: tuple[np.ndarray, np.ndarray] | None) -> np.ndarray:
        """RGB bytes, through the camera matrix K [R | t], of each figure with its bones' heads and rotations."""
        (width, height), near, far = self._size, 0.1, 100
        to_clip = [[2 / width, 0, 1 / width - 1], [0, 2 / height, 1 / height - 1], [0, 0, (far + near) / (far - near)]]
        view = np.array([*to_clip, [0, 0, 1]]) @ projection
        view[2, 3] -= 2 * far * near / (far - near)
        _set_uniforms(self._uniforms | {"view": tuple(view.T.ravel())})
        self._target.use()
        self._target.clear(0.6, 0.7, 0.8)
        self._gl.enable(moderngl.DEPTH_TEST)
        for actor, pose in ((actor, pose) for actor, pose in zip(self._actors, poses) if pose):
            _set_uniforms(actor.figure.colours)
            actor.posed.write(actor.figure.posed(*pose))
            for location, fabric in enumerate(actor.fabrics):
                fabric.use(location)
            actor.person.render()
            if self.casts_shadow:
                actor.shadow.render()
        for box, paint in self._boxes:
            paint.use(0)
            box.render()
        return np.frombuffer(self._target.read(components=4), np.uint8).reshape(height, width, 4)[..., :3].copy()


def _set_uniforms(values: dict[str, object]) -> None:
    for program, (name, value) in product(_programs(), values.items()):
        if name in program:
            program[name].value = value


def _texture(picture: np.ndarray) -> moderngl.Texture:
    texture = _context().texture(picture.shape[:2], 3, np.ascontiguousarray(picture))
    texture.build_mipmaps()
    texture.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
    return texture
