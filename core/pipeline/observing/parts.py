"""What is read of a person besides the quick network's keypoints: a second opinion, the hands and the face.

Each comes from the cache, else from the readers of the first pass, else from decoding the footage again.
"""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...base.errors import FootfallError
from ...base.progress import Meter
from ...footage.stretches import over_stretches
from ...formats.schema import Nullable
from ...formats.stored.observations import FACE, HANDS, KEYPOINTS
from ...model.clip import Clip
from ...model.keypoints import Keypoints
from ...networks.loading import OnDemand, face_network, hand_network, heavy_network
from ...settings import CaptureOptions, Settings
from ...tracking.cast import Cast, Performer, Piece
from ...tracking.consensus import agreed_body
from ...tracking.faces import FaceReader
from ...tracking.hands import HandReader
from ...tracking.readers import Reader, ReaderKinds, Results, read_again
from ...tracking.review_plan import EveryPicture, WhereUnsure
from ...tracking.second_opinion import Review
from .kept import Entry, Kept

log = logging.getLogger(__name__)

# The parts have the names of a view's streams.
_CODECS = {"body": KEYPOINTS, "hands": HANDS, "face": FACE}
_WITHOUT_ITS_NETWORK = {
    "body": "the quick pose network read the footage alone",
    "hands": "the fingers are left relaxed",
    "face": "the face is not read",
}


@dataclass
class Parts:
    """One person's."""

    streams: dict[str, Any] = field(default_factory=dict)  # None for a part of which nothing was read
    notes: list[str] = field(default_factory=list)


def reader_kinds(options: CaptureOptions, settings: Settings) -> ReaderKinds:
    """For the parts that are wanted. A network is loaded only once there is something for it to read."""
    plan = EveryPicture if options.quality == "best" else WhereUnsure
    kinds: dict[str, Callable[[], Reader]] = {
        "body": partial(Review, OnDemand(heavy_network, options.models), plan),
        "hands": partial(HandReader, OnDemand(hand_network, options.models)),
        "face": partial(FaceReader, OnDemand(face_network, options.models)),
    }
    wanted = {"body": options.quality != "fast", "hands": settings.fingers, "face": settings.face}
    return {part: kind for part, kind in kinds.items() if wanted[part]}


def parts_of(
    cast: Cast,
    indices: Collection[int],
    clip: Clip,
    kinds: ReaderKinds,
    results: dict[Piece, Results],
    kept: Kept,
    quality: str,
    meter: Meter,
) -> dict[int, Parts]:
    """Of the people at these indices in the cast. `results` are of the pieces that have been read already."""
    people = {index: Parts() for index in indices}
    entries: dict[tuple[int, str], Entry] = {}  # of what was not kept
    for index, person in people.items():
        for part in kinds:
            entry = kept.entry(Nullable(_CODECS[part]), part, index, None if part == "face" else quality)
            try:
                person.streams[part] = entry.load()
            except LookupError:
                entries[index, part] = entry

    unread: dict[Piece, ReaderKinds] = {}
    for index, person in people.items():
        if missing := {part: kind for part, kind in kinds.items() if part not in person.streams}:
            unread |= {piece: missing for piece in cast.people[index].pieces if piece not in results}
    results = results | _read_again(clip, unread, meter)

    for (index, part), entry in entries.items():
        person = people[index]
        body = person.streams.get("body") or cast.keypoints[index]
        try:
            person.streams[part] = _joined(part, cast.people[index], results, body)
        except FootfallError as error:  # a folder of models may hold only the pose network
            log.info("the %s cannot be read", part, exc_info=True)
            person.notes.append(f"{_WITHOUT_ITS_NETWORK[part]}: {error}")
        if not person.notes:
            entry.store(person.streams[part])
    return people


def _read_again(clip: Clip, work: dict[Piece, ReaderKinds], meter: Meter) -> dict[Piece, Results]:
    if not work:
        return {}
    stretches: dict[tuple[float, float], list[tuple[Piece, ReaderKinds]]] = {}
    for piece, kinds in work.items():
        stretches.setdefault((piece.first, piece.last), []).append((piece, kinds))
    log.info("%d stretches are decoded again, for somebody who was not read in them", len(stretches))
    meter.expect(sum(last - first for first, last in stretches) * clip.fps)
    jobs = list(stretches.values())
    done = over_stretches(partial(read_again, clip), jobs, clip, lambda seconds: meter.advance(seconds * clip.fps))
    return {piece: own for job, results in zip(jobs, done) for (piece, _), own in zip(job, results)}


def _joined(part: str, person: Performer, results: dict[Piece, Results], body: Keypoints) -> Any:
    """The stream of one part. `body` is the best that is known so far. Raises any reader's failure."""
    own = [results[piece][part] for piece in person.pieces]
    for result in own:
        if isinstance(result, FootfallError):
            raise result
    found = person.joined(own)
    if found and part == "body":
        return agreed_body(body, person.track.radii, found)
    return found.on(body) if found and part == "hands" else found
