"""Everybody whom the quick network found in a clip, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..model.cuts import Cut
from ..model.keypoints import PER_LANDMARK, Keypoints
from ..model.network_specs import LANDMARKS
from ..networks.protocol import keypoints_of
from .detections import Detection


@dataclass(frozen=True, eq=False)
class Track:
    """Detections of one tracklet."""

    body: Keypoints  # in the order of `LANDMARKS`
    foci: np.ndarray  # (pictures, 2, 2)

    @classmethod
    def of(cls, detections: Sequence[Detection]) -> "Track":
        spec = replace(detections[0].spec, landmarks=LANDMARKS)
        body = keypoints_of(spec, [one.time for one in detections], [one.reading for one in detections])
        return cls(body, np.array([one.focus for one in detections]))

    @property
    def radii(self) -> np.ndarray:
        """(pictures,) pixels."""
        return np.linalg.norm(self.foci[:, 1] - self.foci[:, 0], axis=1)

    def during(self, start: float, stop: float) -> "Track":
        return Track(self.body.during(start, stop), self.foci[slice(*np.searchsorted(self.body.times, [start, stop]))])


@dataclass(frozen=True, eq=False)
class Piece:
    """A tracklet of one stretch, with what it has in the margins, as a part of somebody's performance."""

    track: Track
    counts: np.ndarray  # (pictures,) flags: those that are neither in a margin, nor covered by a longer tracklet
    rested: np.ndarray  # (other pictures,) as in `Tracklet`
    first: float  # the times of the first and the last picture that the stretch owns
    last: float


@dataclass(frozen=True)
class Performer:
    pieces: tuple[Piece, ...]

    @cached_property
    def track(self) -> Track:
        """Through the whole clip."""
        counted = [(piece.track, piece.counts) for piece in self.pieces]
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(track.body, name)[counts] for track, counts in counted])[self._order]
            for name in ("times", *PER_LANDMARK)
        }
        foci = np.concatenate([track.foci[counts] for track, counts in counted])[self._order]
        return Track(replace(self.pieces[0].track.body, **columns), foci)

    def joined(self, results: Sequence[Any]) -> Any:
        """From a `Reader`'s result for each piece. A row belongs to the piece of the last detection up to its time."""
        owners = np.repeat(np.arange(len(self.pieces)), [piece.counts.sum() for piece in self.pieces])[self._order]
        found: list[tuple[Any, np.ndarray]] = []
        for index, result in enumerate(results):
            if result is not None:
                rows = self.track.body.times.searchsorted(result.times, "right") - 1
                found.append((result, owners[rows.clip(0)] == index))
        if not any(own.any() for _, own in found):
            return None
        first = found[0][0]
        names = [field.name for field in fields(first)]
        columns = {name: np.concatenate([getattr(result, name)[own] for result, own in found]) for name in names}
        order = columns["times"].argsort()
        return replace(first, **{name: values[order] for name, values in columns.items()})

    @cached_property
    def _order(self) -> np.ndarray:
        return np.concatenate([piece.track.body.times[piece.counts] for piece in self.pieces]).argsort()


@dataclass(frozen=True)
class Cast:
    """The main performer is first."""

    people: tuple[Performer, ...]
    read_times: np.ndarray  # (pictures,) of all those in which people were sought
    cuts: tuple[Cut, ...]
    complete: bool  # else there were more at once than are followed

    @cached_property
    def keypoints(self) -> list[Keypoints]:
        return [self._keypoints(person) for person in self.people]

    def _keypoints(self, person: Performer) -> Keypoints:
        body = person.track.body
        not_missed = np.concatenate([body.times, *(piece.rested for piece in person.pieces)])
        return replace(body, missed=np.setdiff1d(self.read_times, not_missed), cuts=self.cuts)
