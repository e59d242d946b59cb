"""The panels' values, stored with the scene as `scene.footfall`.

Saved files hold them by name, and an enum's value by its place in the list: rename nothing, and add items at the end.
"""

from typing import Any

import bpy

# Options of properties. Blender's default is ANIMATABLE.
FIXED: set[Any] = set()
ONCE: set[Any] = {"SKIP_SAVE"}  # an operator's argument that is left out takes the panel's value, not the last call's
PATH: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else FIXED
