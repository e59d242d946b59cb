"""Capture every video in a folder, put each onto a character, and export it: all through the operators.

blender -b --python sample_scenes/night_shift.py -- FOOTAGE CHARACTER.blend OUT    with the extension enabled
python sample_scenes/night_shift.py -- FOOTAGE CHARACTER.blend OUT                 with the package and its bpy extra

The character is the armature that was active when its file was saved.
"""

import os
import sys
from pathlib import Path

import bpy

import footfall

VIDEO_ENDINGS = ".mp4", ".mov", ".mkv", ".avi"

arguments = sys.argv[sys.argv.index("--") + 1 :]
footage, character, output = (Path(argument).resolve() for argument in arguments)
if not hasattr(bpy.types.Scene, "footfall"):
    footfall.register()
output.mkdir(parents=True, exist_ok=True)

failures = 0
for video in sorted(path for path in footage.iterdir() if path.suffix.lower() in VIDEO_ENDINGS):
    bpy.ops.wm.open_mainfile(filepath=str(character), use_scripts=False)
    hero = bpy.context.view_layer.objects.active
    try:
        bpy.ops.footfall.capture(filepath=str(video), camera="")
        bpy.ops.footfall.retarget(source=bpy.context.view_layer.objects.active.name, target=hero.name)
        bpy.ops.object.select_all(action="DESELECT")
        bpy.context.view_layer.objects.active = hero
        bpy.ops.footfall.export(filepath=str(output / f"{video.name}.glb"))
    except RuntimeError as error:
        failures += 1
        print(f"{video.name} failed: {error}")

sys.stdout.flush()
os._exit(1 if failures else 0)  # the bpy module can hang on a normal exit
