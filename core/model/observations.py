"""What was seen of one person in the footage, and what the user has said about it."""

from dataclasses import dataclass, replace

import numpy as np

from ..settings import Settings
from .camera import Camera
from .clip import Clip
from .corrections import Corrections
from .cuts import Cut
from .features import Features
from .gait_model import GaitModel
from .hand_keypoints import Hands
from .keypoints import Track
from .scenery import Scenery
from .skeleton import mirror_order


@dataclass(frozen=True)
class Appearance:
    """Somebody in the clip. Frames count from 1."""

    first: int
    last: int
    clearest: int
    box: tuple[float, ...]  # left, top, right and bottom, in that frame's pixels


@dataclass(frozen=True)
class Observations:
    """As stored, it is not mirrored back, and is on the footage's own clock."""

    clip: Clip
    frames: tuple[int, int]  # the first and last that were looked at, counting from 1
    track: Track | None  # None if the pose network saw nobody, or did not look
    camera: Camera | None  # the user's, or the one that was estimated from somebody else
    scenery: Scenery | None  # from which to estimate one otherwise
    features: Features | None = None  # where the motion engine looked
    gaits: tuple[GaitModel, ...] = ()  # what it looks for
    cuts: tuple[Cut, ...] = ()
    hands: Hands | None = None  # where they were large enough to read
    person: int = 1  # among `people`, from 1
    people: tuple[Appearance, ...] = ()  # the main performer first
    name: str = ""  # from a gallery
    corrections: Corrections = Corrections()
    notes: tuple[str, ...] = ()  # on the footage

    def during(self, start: float, stop: float) -> "Observations":
        track = self.track and self.track.during(start, stop)
        return replace(
            self,
            track=track if track and len(track.times) else None,
            scenery=self.scenery and self.scenery.during(start, stop),
            features=self.features and self.features.during(start, stop),
        )

    def as_in_life(self, settings: Settings) -> "Observations":
        """At the true speed, and with the true sides."""
        return (self._unmirrored() if settings.mirrored else self)._sped_up(settings.slow_motion)

    def _sped_up(self, factor: float) -> "Observations":
        track, scenery, features, hands = self.track, self.scenery, self.features, self.hands
        cuts = tuple(replace(cut, time=cut.time / factor) for cut in self.cuts)
        return replace(
            self,
            clip=replace(self.clip, fps=self.clip.fps * factor),
            track=track and replace(track, times=track.times / factor, missed=track.missed / factor, cuts=cuts),
            scenery=scenery and replace(scenery, times=scenery.times / factor, edge_times=scenery.edge_times / factor),
            features=features and replace(features, times=features.times / factor),
            cuts=cuts,
            hands=hands and replace(hands, times=hands.times / factor),
        )

    def _unmirrored(self) -> "Observations":
        def flipped(pixels: np.ndarray) -> np.ndarray:
            return np.concatenate([self.clip.width - 1 - pixels[..., :1], pixels[..., 1:]], -1)

        track, scenery, features, hands = self.track, self.scenery, self.features, self.hands
        order = mirror_order(track.names if track else ())
        return replace(
            self,
            track=track and replace(track, pixels=flipped(track.pixels[:, order]), cues=track.cues[:, order]),
            scenery=scenery and replace(scenery, corners=flipped(scenery.corners), edges=flipped(scenery.edges)),
            features=features and replace(features, pixels=flipped(features.pixels)),
            hands=hands and Hands(hands.times, flipped(hands.points[:, ::-1]), hands.sureness[:, ::-1]),
        )
