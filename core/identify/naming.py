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
        matches = []
        for seen in people:
            view = seen.view
            found = walks_of(view.body, view.clip, pose_network(models, outlines=True)) if view.body else []
            if found and (verdict := identify(gallery, [one.walk for one in found])).match:
                matches.append((verdict.ranking[0][1], verdict.match, seen.person))
        names = {person: name for name, person in {name: person for _, name, person in sorted(matches)}.items()}
        return [replace(seen, name=names.get(seen.person, "")) for seen in people]

    return named
