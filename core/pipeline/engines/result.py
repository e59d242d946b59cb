"""What the engines give, and how it is fitted into the world of a camera that the view already has."""

from dataclasses import dataclass

from ...calibration.calibrate import CameraSigmas
from ...calibration.check import See, place_person
from ...model.camera import Camera
from ...model.evidence import Evidence, Placement
from ...model.features import Labels
from ...model.view import View


@dataclass(frozen=True)
class EngineResult:
    camera: Camera
    placement: Placement
    evidence: Evidence
    labels: Labels | None = None  # where the motion engine saw a gait
    sigmas: CameraSigmas | None = None  # of a camera that was estimated from landmarks


def through_own_camera(view: View, see: See, height: float | None) -> EngineResult:
    """A given camera is never moved. The world of an estimated one takes the person's size."""
    camera = view.camera
    assert camera
    if view.camera_source == "given" or height is None:
        return EngineResult(camera, *place_person(see, camera, view.clip.fps, height))
    placement, evidence = place_person(see, camera, view.clip.fps, None)
    growth = height / placement.height
    grown = Placement(height=height, floor=growth * placement.floor, metres=height)
    return EngineResult(camera.scaled(growth), grown, evidence)
