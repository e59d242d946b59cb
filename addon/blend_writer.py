"""What the command line runs, in a worker with the bpy module, to write a take as a .blend file."""

import bpy

from . import api


def main(arguments: list[str]) -> int:
    take, blend = arguments
    bpy.ops.wm.read_factory_settings(use_empty=True)
    api.import_take(take)
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                area.spaces[0].region_3d.view_perspective = "CAMERA"
    bpy.ops.wm.save_as_mainfile(filepath=blend, compress=True, relative_remap=False)
    return 0
