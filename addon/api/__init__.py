"""What scripts call: `from footfall.addon import api`.

Each function works on the current scene, and returns its result or raises `FootfallError`. Paths may start with `//`.
Those that take a while are `Blocking`: an operator awaits their `steps` instead (see `blender.steps`).
A name's module is imported on first use, so that enabling the add-on and starting a worker wait for no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES_BY_MODULE = {
    "...core.base.errors": ["FootfallError"],
    "...core.editing.retarget.options": ["Offsets", "Retargeting"],
    "...core.editing.retarget.roles": ["Mapping"],
    "...core.model.corrections": ["Contact", "LimbSmoothing", "Pin", "Swap"],
    "...core.model.edits": ["HandPose", "HandsTogether"],
    "...core.settings": ["Settings"],
    "..scene.markers": ["marker_clip"],
    "..scene.records": ["stored_take"],
    ".capturing": ["Capture", "capture", "start_adding_person", "start_capture"],
    ".exporting": ["export"],
    ".faces": ["import_face"],
    ".files": ["export_camera", "export_take", "import_camera", "import_take"],
    ".following": ["set_offsets"],
    ".learning": ["learn_gait"],
    ".looping": ["make_loop", "mirror", "play_as_captured"],
    ".mappings": ["character_mapping", "propose_mapping", "read_mapping", "write_mapping"],
    ".other_views": ["OtherView"],
    ".polishing": ["reduce_action"],
    ".posing": ["hold", "pose_joint", "use_pose"],
    ".retargeting": ["retarget", "show_body"],
    ".solving": ["correct", "exact_footage_frame", "footage_frame", "remove_corrections", "solve_again"],
    ".staging": ["Result"],
    ".walkers": [
        "enrol",
        "enrolled",
        "identify",
        "name_capture",
        "remove_enrolled",
        "rename_enrolled",
        "show_curves",
        "start_enrolling",
        "start_identifying",
    ],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted(_MODULES)

if TYPE_CHECKING:  # the same names, for type checkers and editors
    from ...core.base.errors import FootfallError
    from ...core.editing.retarget.options import Offsets, Retargeting
    from ...core.editing.retarget.roles import Mapping
    from ...core.model.corrections import Contact, LimbSmoothing, Pin, Swap
    from ...core.model.edits import HandPose, HandsTogether
    from ...core.settings import Settings
    from ..scene.markers import marker_clip
    from ..scene.records import stored_take
    from .capturing import Capture, capture, start_adding_person, start_capture
    from .exporting import export
    from .faces import import_face
    from .files import export_camera, export_take, import_camera, import_take
    from .following import set_offsets
    from .learning import learn_gait
    from .looping import make_loop, mirror, play_as_captured
    from .mappings import character_mapping, propose_mapping, read_mapping, write_mapping
    from .other_views import OtherView
    from .polishing import reduce_action
    from .posing import hold, pose_joint, use_pose
    from .retargeting import retarget, show_body
    from .solving import correct, exact_footage_frame, footage_frame, remove_corrections, solve_again
    from .staging import Result
    from .walkers import (
        enrol,
        enrolled,
        identify,
        name_capture,
        remove_enrolled,
        rename_enrolled,
        show_curves,
        start_enrolling,
        start_identifying,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__
