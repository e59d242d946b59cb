"""Naming the people of a capture after those of a gallery."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..model.observations import Observations
from ..networks.loading import pose_network
from .extract import walks_of
from .gallery import read_people
from .identify import identify


def namer(path: Path, models: Path | None) -> Callable[[list[Observations]], list[Observations]]:
    """The gallery is read at once, so that a bad one is refused before the capture. A name goes to its best match."""
    gallery = read_people(path)

    def named(people: list[Observations]) -> list[Observations]:
        best: dict[str, tuple[float, int]] = {}  # for each name, the highest score and whose it is
        for one in people:
            view = one.view
            found = walks_of(view.body, view.clip, pose_network(models, outlines=True)) if view.body else []
            if found and (verdict := identify(gallery, [located.walk for located in found])).match:
                _, score = verdict.ranking[0]
                claim = score, one.person
                best[verdict.match] = max(claim, best.get(verdict.match, claim))
        names = {person: name for name, (_, person) in best.items()}
        return [replace(one, name=names.get(one.person, "")) for one in people]

    return named
