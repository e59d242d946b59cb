"""What scripts call: `from footfall.addon import api`.

Each function works on the current scene, and returns its result or raises `FootfallError`. Paths may start with `//`.
"""

from ...core.base.errors import FootfallError
from ...core.editing.retarget.options import Retargeting
from ...core.editing.retarget.roles import Mapping
from ...core.model.corrections import Contact, Pin, Swap
from ...core.settings import Settings
from ..scene.markers import marker_clip
from ..scene.records import stored_take
from .capturing import capture, start_adding_person, start_capture
from .exporting import export
from .files import export_camera, export_take, import_camera, import_take, read_mapping, write_mapping
from .learning import learn_gait
from .polishing import make_loop, reduce_action
from .retargeting import propose_mapping, retarget
from .solving import correct, remove_corrections, solve_again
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
