"""The panels' values, stored with the scene as `scene.footfall`."""

import bpy

FIXED: set[str] = set()  # property options without ANIMATABLE
PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else FIXED
