"""The stages that a capture runs on the whole clip, and a correction on a window. New ones are added here, once.

Observations come here with slow motion and mirroring undone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..face.head import with_head_from_face
from ..face.sight import FaceSight, face_sights
from ..lift.sides import with_true_sides
from ..model.evidence import Evidence
from ..model.framing import find_framing
from ..model.motion import Motion, Source
from ..model.observations import Observations
from ..model.skeleton import HUMAN
from ..priors.limbs import with_skeleton
from ..priors.own_view import on_own_landmarks
from ..settings import Settings
from ..solve.proportions import fitted_skeleton
from ..solve.solve import in_place, solve
from .close_shots import with_unseen_parts
from .confidence import checked_in_each_view, excusing_the_unseen
from .corrections.in_evidence import with_pins_and_contacts
from .corrections.keypoints import corrected, with_rows_at
from .corrections.limb_smoothing import smoothing_strengths
from .fingers import solve_hands
from .stillness import held_still
from .world import World


@dataclass(frozen=True)
class Solved:
    motion: Motion
    fingers: np.ndarray | None  # as `Take` holds them
    faces: list[FaceSight]  # by which the head was turned


def cleaned(observations: Observations, frames: range | None = None) -> Observations:
    """Before the engines: true sides, then the user's pins and swaps, with keypoints on each of `frames`."""
    fps = observations.view.clip.fps
    views = []
    for index, view in enumerate(observations.views):
        body = view.body and with_true_sides(view.body)
        if body and frames:
            body = with_rows_at(body.delayed(view.time_offset), np.array(frames) / fps)
            body = corrected(body, observations.corrections.in_view(index), fps).delayed(-view.time_offset)
        views.append(replace(view, body=body))
    return replace(observations, views=tuple(views))


def refined(
    observations: Observations, evidence: Evidence, world: World, lifts: Mapping[int, Evidence] | None = None
) -> Evidence:
    """After the engines: the first view's evidence on its landmarks, with the other views', in true proportions.

    `lifts` are those of the other views that have been made already, by their indices.
    """
    if not (evidence.sources == Source.LANDMARKS).any():
        return evidence
    views = world.filming(observations)
    evidence = on_own_landmarks(evidence, views[0], world.placement.metres)
    if len(views) > 1:
        from .views.fusing import with_other_views  # one view needs none of it, and it is slow to import

        evidence = with_other_views(evidence, views, world.placement, lifts or {})
    seen = evidence[evidence.sources == Source.LANDMARKS]
    origins = world.origins(observations, seen.times) / world.placement.height
    return with_skeleton(evidence, fitted_skeleton(seen, origins))


def solved(observations: Observations, evidence: Evidence, world: World, settings: Settings, frames: range) -> Solved:
    """Last: the motion of the body and the fingers, on these frames from 0."""
    views = world.filming(observations)
    view = views[0]
    fps = view.clip.fps
    if world.skeleton:
        evidence = with_skeleton(evidence, world.skeleton)
    origins = world.origins(observations, evidence.times)
    framing = find_framing(observations.views, evidence)
    evidence = with_unseen_parts(evidence, framing, origins, world.placement, settings.legs)
    evidence = with_pins_and_contacts(evidence, views, observations.corrections)
    smoothing = smoothing_strengths(evidence, settings.smoothing, observations.corrections.smoothings, fps)
    motion = solve(evidence, origins, world.placement, settings, fps, frames, smoothing=smoothing)
    faces = face_sights(views) if settings.face else []
    motion = with_head_from_face(motion, view, faces, frames, settings.smoothing)
    fingers = None
    if settings.fingers and motion.skeleton.kind == HUMAN:
        motion, fingers = solve_hands(motion, views, frames.start)
    if view.body:
        motion = checked_in_each_view(motion, views, world.placement.height, frames)
        motion = excusing_the_unseen(motion, observations.views, evidence, framing, frames)
    if view.stills and len(views) == 1:  # another view may see the person move while the first stands empty
        motion, fingers = held_still(motion, fingers, view.stills, frames)
    if settings.in_place:
        motion = in_place(motion, evidence, frames)
    return Solved(motion, fingers, faces)
