"""Build the example scene: the sample walk, captured through its camera, on a lit floor.

python sample_scenes/build_scene.py -- walk.blend                 with the package and its bpy extra
blender -b --python sample_scenes/build_scene.py -- walk.blend    with the extension enabled
"""

import sys
from pathlib import Path

import bpy

from footfall.addon import api

HERE = Path(__file__).resolve().parent
output = Path(sys.argv[sys.argv.index("--") + 1] if "--" in sys.argv else "walk.blend").resolve()

bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.mesh.primitive_plane_add(size=8)
bpy.context.object.display_type = "WIRE"
bpy.ops.object.light_add(type="SUN", location=(0, 0, 4), rotation=(0.6, 0, 0.8))

camera = api.import_camera(HERE / "walk.camera.json")
result = api.capture(HERE / "walk.mp4", camera, api.Settings(height=1.72))
print(f"{result.armature.name}: {result.take.clip.frame_count} frames", *result.remarks, sep="\n")
bpy.ops.wm.save_as_mainfile(filepath=str(output))
