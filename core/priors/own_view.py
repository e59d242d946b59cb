"""All that one view's own landmarks, hands and face add to the lift's evidence from it."""

from ..model.evidence import Evidence
from ..model.view import View
from .hand_depth import with_hands_at_their_size
from .head import with_turned_head
from .landmarks import on_landmarks


def on_own_landmarks(evidence: Evidence, view: View, metres: float) -> Evidence:
    """The view has the camera through which the evidence was lifted. `metres` is the person's height."""
    evidence = on_landmarks(evidence, view)
    evidence = with_hands_at_their_size(evidence, view)
    return with_turned_head(evidence, view, metres)
