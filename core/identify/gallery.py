"""The people who have been enrolled, and the file that holds them."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ..base.errors import FootfallError
from ..base.files import check_writable, remove_leftovers
from ..base.parallel import in_threads, single_threaded_blas
from ..formats.archive import Archive
from ..formats.schema import INT, TEXT, Items, Location, Record
from .methods import count_walks
from .mixture import CurveModel, impostor_biases, learn_curves
from .stored import CURVE_MODEL, TRAITS, WALK
from .traits import Cohort, Traits, traits_of
from .walk import WalkSample

FITTER = 2  # rises when either method changes what it makes of walks, as when the nuisance is learned again
LONGEST_NAME = 200  # characters
_LOCK_TIMEOUT = 120  # seconds for which another writer is awaited


@dataclass(frozen=True)
class Person:
    """The walks are the record. The rest is fitted to them, and kept so that identifying is quick."""

    name: str
    walks: tuple[WalkSample, ...]
    fitter: int
    curve_model: CurveModel
    traits: tuple[Traits, ...]

    def describe(self) -> str:
        return f"{self.name}: {count_walks(len(self.walks))}"


@dataclass(frozen=True)
class Gallery:
    """What another fitter made is fitted again when a method first needs it, so that listing people stays quick."""

    people: tuple[Person, ...] = ()

    @cached_property
    def cohort(self) -> Cohort:
        return Cohort([one.traits if one.fitter == FITTER else traits_of(one.walks) for one in self.people])

    @cached_property
    def curve_models(self) -> list[CurveModel]:
        return in_threads(lambda one: one.curve_model if one.fitter == FITTER else _curve_model(one.walks), self.people)

    @cached_property
    def curve_impostor_biases(self) -> np.ndarray:
        return impostor_biases(self.curve_models, [one.walks[0].curves for one in self.people])


def _check_person(person: Person, at: Location) -> None:
    """Traits of another fitter are fitted again, so they may be missing."""
    at.require(person.walks and (person.traits or person.fitter != FITTER), "has no walks")


_PERSON = Record(
    Person,
    _check_person,
    name=TEXT,
    walks=Items(WALK),
    fitter=INT,
    curve_model=CURVE_MODEL,
    traits=Items(TRAITS),
)


def _check_gallery(gallery: Gallery, at: Location) -> None:
    """People who were fitted otherwise are fitted again, so their traits do not matter."""
    if current := [person for person in gallery.people if person.fitter == FITTER]:
        sizes = traits_of(current[0].walks[:1])[0].sizes
        fits = all(np.array_equal(traits.sizes, sizes) for person in current for traits in person.traits)
        at.require(fits, "has traits of other cues than its fitter's")


GALLERY_FILE = Archive[Gallery]("gallery", Record(Gallery, _check_gallery, people=Items(_PERSON)))


@single_threaded_blas
def fitted(name: str, walks: tuple[WalkSample, ...]) -> Person:
    return Person(name=name, walks=walks, fitter=FITTER, curve_model=_curve_model(walks), traits=traits_of(walks))


def _curve_model(walks: tuple[WalkSample, ...]) -> CurveModel:
    return learn_curves([walk.curves for walk in walks])


def read_gallery(path: Path) -> Gallery:
    return GALLERY_FILE.read(path)


def read_people(path: Path) -> Gallery:
    """A gallery to identify against, which cannot be empty."""
    if not (gallery := read_gallery(path)).people:
        raise FootfallError(f"{path}: nobody is enrolled in it")
    return gallery


def check_enrolment(path: Path, name: str) -> None:
    """Refuse now what `enrol` would refuse after the footage has been looked at."""
    _clean(name)
    check_writable(path)
    if path.exists():
        GALLERY_FILE.read(path)


def enrol(path: Path, name: str, walks: list[WalkSample]) -> Person:
    """Add to a person, who is made if need be, as is the gallery. A walk that they already have is not added twice."""
    name = _clean(name)

    def change(people: dict[str, Person]) -> None:
        known = list(people[name].walks) if name in people else []
        for walk in walks:
            if not any(np.array_equal(walk.edges, old.edges) for old in known):
                known.append(walk)
        people[name] = fitted(name, tuple(known))

    return _update(path, change, create=True)[name]


def rename(path: Path, name: str, new_name: str) -> None:
    name = _clean(name)
    new_name = _clean(new_name)

    def change(people: dict[str, Person]) -> None:
        if new_name != name and new_name in people:
            raise FootfallError(f"{path}: there already is a {new_name}")
        people[new_name] = replace(_taken_out(people, name, path), name=new_name)

    _update(path, change)


def remove(path: Path, name: str) -> None:
    _update(path, lambda people: _taken_out(people, _clean(name), path))


def _taken_out(people: dict[str, Person], name: str, path: Path) -> Person:
    if name not in people:
        raise FootfallError(f"{path}: nobody in it is called {name}")
    return people.pop(name)


def _update(path: Path, change: Callable[[dict[str, Person]], object], create: bool = False) -> dict[str, Person]:
    """One writer at a time. The system frees the lock of one that is killed."""
    check_writable(path)
    try:
        with FileLock(path.resolve().with_name(f".{path.resolve().name}.lock"), _LOCK_TIMEOUT):
            gallery = Gallery() if create and not path.exists() else read_gallery(path)
            people = {one.name: one for one in gallery.people}
            change(people)
            remove_leftovers(path)  # they may hold somebody who has been removed
            GALLERY_FILE.write(Gallery(tuple(people[name] for name in sorted(people))), path)
    except Timeout as error:
        raise FootfallError(f"{path}: another program has been writing it for {_LOCK_TIMEOUT} seconds") from error
    except OSError as error:
        raise FootfallError(f"{path}: cannot be written ({error.strerror})") from error
    return people


def _clean(name: str) -> str:
    """Systems differ in how they store accents, and spaces at the ends do not show."""
    name = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(name) <= LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise FootfallError(f"a name needs 1 to {LONGEST_NAME} characters, on one line")
    return name
