"""The panels' values, stored with the scene as `scene.footfall`."""

import bpy

RECORD = "footfall"  # the custom property in which an armature keeps its take
FIXED: set[str] = set()  # property options without ANIMATABLE
PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else FIXED
