"""Deciding which detection in a picture continues which tracklet."""

from .boxes import box_around, overlap
from .detections import Detection
from .tracklet import Tracklet

_MAX_MATCH_COST = 3.0  # beyond it, a detection is somebody else
_OWN_FOCUS_BONUS = 0.2  # off the cost of the body that was detected at a tracklet's own focus
_FOLLOWED_BONUS = 0.12  # the score by which a new detection of a body must beat the followed one, to replace it


def distinct_bodies(followed: list[Detection], new: list[Detection]) -> list[Detection]:
    """The best detection of each body."""
    scored = [(detection.score + _FOLLOWED_BONUS, detection) for detection in followed]
    scored += [(detection.score, detection) for detection in new]
    bodies: list[Detection] = []
    for _, detection in sorted(scored, key=lambda pair: -pair[0]):
        if not any(detection.is_same_body(body) for body in bodies):
            bodies.append(detection)
    return bodies


def match(
    tracklets: list[Tracklet], bodies: list[Detection], followed: dict[Tracklet, Detection | None]
) -> dict[int, Tracklet]:
    """The tracklet of each body that has one, by the body's index. `followed` is what was at each tracklet's focus.

    The cheapest pair is matched first. SciPy's optimal assignment would keep the first pictures waiting for its import.
    """
    if not bodies:
        return {}
    expected = {tracklet: box_around(tracklet.expected_focus(bodies[0].time), 0) for tracklet in tracklets}
    pairs = []
    for index, body in enumerate(bodies):
        box = box_around(body.focus)
        near = {tracklet for tracklet in tracklets if overlap(expected[tracklet], box)}
        for order, tracklet in enumerate(tracklets):
            cost = _cost(tracklet, body, followed.get(tracklet), contested=bool(near - {tracklet}))
            if cost < _MAX_MATCH_COST:
                pairs.append((cost, order, index))

    matches: dict[int, Tracklet] = {}
    for _, order, index in sorted(pairs):
        if index not in matches and tracklets[order] not in matches.values():
            matches[index] = tracklets[order]
    return matches


def _cost(tracklet: Tracklet, body: Detection, at_own_focus: Detection | None, *, contested: bool) -> float:
    """Somebody alone keeps whatever was detected where they were, however they leap or turn."""
    if at_own_focus is None or not (body is at_own_focus or body.is_same_body(at_own_focus)):
        return tracklet.match_cost(body)
    return tracklet.match_cost(body) - _OWN_FOCUS_BONUS if contested else 0
