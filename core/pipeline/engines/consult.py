"""Choosing the engine for each camera that the footage cuts to."""

import logging
from dataclasses import replace

import numpy as np

from ...base.errors import FootfallError
from ...base.parallel import in_threads
from ...model.camera import spliced
from ...model.cuts import setups
from ...model.evidence import joined
from ...model.features import joined_labels
from ...model.observations import Observations
from .landmarks import by_landmarks
from .result import EngineResult

log = logging.getLogger(__name__)

_SHORTEST_SETUP = 0.4  # seconds for which one camera must show the person


def consult_engines(observations: Observations, height: float | None) -> EngineResult:
    """Without a given camera, each one that the footage cuts to is estimated apart."""
    view = observations.view
    spans = setups(view.cuts)
    if view.camera or len(spans) == 1:
        return _with_one_camera(observations, height)

    def of_setup(span: tuple[float, float]) -> EngineResult | None:
        try:
            return _with_one_camera(_setup(observations, *span), height)
        except FootfallError as error:
            log.info("the shot from %.2f s is left out: %s", max(span[0], 0), error)
            return None

    results = {start: result for (start, _), result in zip(spans, in_threads(of_setup, spans)) if result}
    if not results:
        raise FootfallError(f"{view.clip.path}: no shot shows the person for long enough")

    longest_first = sorted(results.values(), key=lambda result: -len(result.evidence.times))
    labels = [result.labels for result in results.values() if result.labels]
    return EngineResult(
        camera=spliced([result.camera for result in results.values()], list(results), view.clip),
        placement=longest_first[0].placement,
        evidence=replace(joined([result.evidence for result in longest_first]), cuts=view.cuts),
        labels=joined_labels(labels) if labels else None,
    )


def _setup(observations: Observations, start: float, stop: float) -> Observations:
    """What one camera filmed. Refuses if that is too little to estimate the camera from."""
    part = observations.during(start, stop)
    body = part.view.body
    if part.view.features or part.view.animal or (body and np.ptp(body.times) > _SHORTEST_SETUP):
        return part
    raise FootfallError(f"it shows the person for less than {_SHORTEST_SETUP} s")


def _with_one_camera(observations: Observations, height: float | None) -> EngineResult:
    view = observations.view
    if view.body and not view.features and not view.animal:
        return by_landmarks(view, view.body, height)
    from .motion import with_the_motion_engine  # most captures need none of it, and it is slow to import

    return with_the_motion_engine(observations, height)
