"""What one camera saw of one person."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Protocol, Self

import numpy as np

from .camera import Camera
from .clip import Clip
from .cuts import Cut
from .face_keypoints import FaceKeypoints
from .features import Features
from .hand_keypoints import HandKeypoints
from .keypoints import Keypoints
from .quadruped import AnimalTrack
from .scenery import Scenery
from .stills import Stills

MOST_VIEWS = 8
_FEWEST_PICTURES = 3  # that can be lifted
_STREAMS = "body", "hands", "face", "features", "animal", "scenery", "stills"


class Stream(Protocol):
    """Something that was observed along a clip's time."""

    @property
    def times(self) -> np.ndarray: ...

    def during(self, start: float, stop: float) -> Self:
        """The part between these seconds. It may be empty."""

    def retimed(self, speed: float) -> Self:
        """As if the footage played this many times faster."""

    def mirrored(self, width: int) -> Self:
        """As if the footage, which is this many pixels wide, were flipped from left to right."""


@dataclass(frozen=True)
class OtherView:
    """More footage of the same performance, as a capture is given it. What is None is found from the performer."""

    video: Path | str | Clip
    camera: Camera | None = None
    time_offset: float | None = None  # the first view's time, in seconds, at which this clip starts
    rotate: int | None = None  # as in `CaptureOptions`


@dataclass(frozen=True)
class View:
    """Times are seconds on the clip's own clock. A stream in which nothing was seen is None."""

    clip: Clip
    frames: tuple[int, int]  # the first and last that were looked at, counting from 1
    time_offset: float = 0.0  # the first view's time at which this clip starts
    cuts: tuple[Cut, ...] = ()
    camera: Camera | None = None  # None if it is to be estimated from the scenery and the person
    # Only a given one's world has a scale of its own. A calibrated one was found together with the other views'.
    camera_source: Literal["given", "estimated", "calibrated"] = "given"
    scenery: Scenery | None = None
    body: Keypoints | None = None
    hands: HandKeypoints | None = None  # where they were large enough to read
    features: Features | None = None  # where the motion engine looked
    stills: Stills | None = None
    face: FaceKeypoints | None = None  # where it was large enough to read
    animal: AnimalTrack | None = None  # where a four-legged one's outline showed a gait

    @property
    def shows_somebody(self) -> bool:
        """Whether it has enough landmarks to lift."""
        return self.body is not None and len(self.body.times) >= _FEWEST_PICTURES

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        """Its own frames, from 0 and with fractions, at `times` on the first view's clock."""
        return (times - self.time_offset) * self.clip.fps

    def camera_positions(self, times: np.ndarray) -> np.ndarray:
        """(times, 3), at `times` on the first view's clock. The view must have its camera."""
        assert self.camera
        return self.camera.positions_at(self.frames_at(times))

    def during(self, start: float, stop: float) -> "View":
        def cut_down(stream: Stream) -> Stream | None:
            part = stream.during(start, stop)
            return part if len(part.times) else None

        return self._with_streams(cut_down)

    def retimed(self, speed: float) -> "View":
        return replace(
            self._with_streams(lambda stream: stream.retimed(speed)),
            clip=replace(self.clip, fps=self.clip.fps * speed),
            time_offset=self.time_offset / speed,
            cuts=tuple(cut.retimed(speed) for cut in self.cuts),
        )

    def mirrored(self) -> "View":
        """A calibrated camera belongs to the footage as it is stored, and so is mirrored with it."""
        flipped = self._with_streams(lambda stream: stream.mirrored(self.clip.width))
        if self.camera and self.camera_source == "calibrated":
            return replace(flipped, camera=self.camera.mirrored())
        return flipped

    def with_estimated_camera(self, camera: Camera) -> "View":
        """Through a camera that was found from somebody else, or from more of the clip. Any other kind stays."""
        if self.camera and self.camera_source != "estimated":
            return self
        return replace(self, camera=camera, camera_source="estimated", scenery=None)

    def with_found_camera(self, camera: Camera, mirrored: bool) -> "View":
        """As `with_estimated_camera`, but it replaces a calibrated one too. It may be for the `mirrored` footage."""
        if self.camera_source == "calibrated":
            return replace(self, camera=camera.mirrored() if mirrored else camera)
        return self.with_estimated_camera(camera)

    def _with_streams(self, change: Callable[[Stream], Any]) -> "View":
        streams = {name: getattr(self, name) for name in _STREAMS}
        return replace(self, **{name: change(stream) for name, stream in streams.items() if stream})


def camera_origins(views: tuple[View, ...], cameras: tuple[Camera, ...], times: np.ndarray) -> np.ndarray:
    """(times, views, 3): where each view's camera is, at `times` on the first view's clock."""
    return np.stack([camera.positions_at(view.frames_at(times)) for view, camera in zip(views, cameras)], 1)
