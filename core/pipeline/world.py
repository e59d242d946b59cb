"""The cameras of a capture, and the performer's place and size among them."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.errors import FootfallError
from ..model.camera import Camera
from ..model.evidence import Placement
from ..model.observations import Observations
from ..model.skeleton import Skeleton
from ..model.view import View, camera_origins
from ..settings import Settings


@dataclass(frozen=True)
class World:
    """Where a performance takes place, and at what size. The whole clip decides that."""

    cameras: tuple[Camera, ...]
    placement: Placement
    skeleton: Skeleton | None = None  # in body heights, if the performer's is known already

    def origins(self, observations: Observations, times: np.ndarray) -> np.ndarray:
        """(times, views, 3): where the cameras are."""
        return camera_origins(observations.views, self.cameras, times)

    def filming(self, observations: Observations) -> list[View]:
        """The views, each with its camera."""
        return [replace(view, camera=camera) for view, camera in zip(observations.views, self.cameras)]

    def scaled(self, factor: float) -> "World":
        placement = replace(self.placement, height=factor * self.placement.height, floor=factor * self.placement.floor)
        return replace(self, cameras=tuple(camera.scaled(factor) for camera in self.cameras), placement=placement)

    def for_performer(self, performer: Skeleton, guessed_length: float) -> "World":
        """With a known skeleton in the world's units, in place of the evidence's, which has this length."""
        height = performer.length / guessed_length
        return World(self.cameras, replace(self.placement, height=height), performer.scaled(1 / height))


def sized(
    world: World,
    observations: Observations,
    settings: Settings,
    lifted: Skeleton,
    fitted: Skeleton,
    performer: Skeleton | None,
) -> World:
    """A world with no scale of its own is scaled, so that the person has the height that is wanted.

    That is one whose camera was estimated just now, or one of calibrated cameras if a height is asked for.
    """
    view = observations.view
    is_calibrated = all(one.camera_source == "calibrated" for one in observations.views)
    if performer and performer.names != fitted.names:
        raise FootfallError(f"{view.clip.path}: the skeleton to use again has other bones than this capture")
    if not view.camera or (is_calibrated and (performer or settings.height)):
        wanted = performer.length if performer else world.placement.metres * lifted.length
        world = world.scaled(wanted / (world.placement.height * fitted.length))
    return world.for_performer(performer, fitted.length) if performer else world
