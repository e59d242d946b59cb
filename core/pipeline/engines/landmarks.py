"""Evidence from the pose network's landmarks. The lift and calibration call each other until camera and floor fit."""

from ...calibration.estimate import estimate_camera, zoom_notes
from ...lift.lift import lift
from ...model.evidence import Evidence, Placement
from ...model.humanoid import DEFAULT_HEIGHT
from ...model.keypoints import Keypoints
from ...model.view import View
from .result import EngineResult, through_own_camera


def by_landmarks(view: View, body: Keypoints, height: float | None) -> EngineResult:
    if camera := view.camera:

        def see(steady: bool, size: float) -> Evidence:
            return lift(body, camera, view.clip.fps, level=True, steady=steady, height=size)

        return through_own_camera(view, see, height)
    assert view.scenery
    height = height or DEFAULT_HEIGHT
    estimate = estimate_camera(view.clip, body, view.scenery, height)
    placement = Placement(height, floor=0, metres=height, notes=zoom_notes(estimate.camera))
    return EngineResult(estimate.camera, placement, estimate.evidence, sigmas=estimate.sigmas)
