"""Telling walkers apart, from within Blender. The pose network runs in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

import bpy
import numpy as np

from ...core.formats.movie import check_preview
from ...core.identify import gallery as galleries
from ...core.identify.answers import Answer, answers_for, chosen_verdict, describe_answers
from ...core.identify.findings import VideoWalks, all_walks, for_enrolment, with_person
from ...core.identify.identify import Verdict, check_method
from ...core.identify.preview import write_gait_preview
from ...core.identify.walk import LENGTH, WalkSample
from ...core.jobs.job import WalksJob
from ...core.model.humanoid import DEFAULT_HEIGHT
from ..blender.actions import active_action
from ..blender.paths import full_path
from ..blender.steps import Blocking, Steps, in_thread, job_result, run, start_changing, writing
from ..blender.timing import scene_fps
from ..scene.records import Record

Outcome = TypeVar("Outcome")
Videos = Path | str | Sequence[Path | str]
_READING = "Reading the gallery"
_DRAWN = 300  # curves
_DEPTH = 1.5  # metres along which a cycle's time is drawn
_THICKNESS = 0.0015  # metres, a curve's radius


@dataclass(frozen=True)
class Enrolment:
    person: galleries.Person
    skipped: list[str]  # a line for each video without a walk


@dataclass(frozen=True)
class Identification(Verdict):
    """The chosen walker's match and ranking."""

    finding: VideoWalks
    answers: list[Answer]  # for each of the video's walkers

    def describe(self) -> str:
        return "; ".join(describe_answers(self.answers, self.finding))


class Search(Generic[Outcome]):
    """A worker that looks for walks in videos. End it with its `finish()` or `job.cancel()`.

    Quote it in annotations: typing's cache would keep bpy alive, and the module bpy 4.2 then crashes at exit.
    """

    def __init__(self, videos: Videos, then: Callable[[tuple[VideoWalks, ...]], Steps[Outcome]]) -> None:
        paths = [full_path(video) for video in ([videos] if isinstance(videos, Path | str) else videos)]
        self.job = WalksJob(paths, scene_fps(bpy.context.scene))
        self._then = then

    def finish(self) -> Outcome:
        return run(self.finishing())

    async def finishing(self) -> Outcome:
        """`finish`, in steps."""
        found = await job_result(self.job, self.job.result)
        return await self._then(found)


@Blocking
async def start_enrolling(
    gallery: Path | str, name: str, videos: Videos, person: int | None = None
) -> "Search[Enrolment]":
    """`enrol` without waiting."""
    path = full_path(gallery)
    await in_thread(_READING, galleries.check_enrolment, path, name)

    async def then(found: tuple[VideoWalks, ...]) -> Enrolment:
        chosen = for_enrolment(found, person)
        enrolled = await writing([], partial(galleries.enrol, path, name, all_walks(chosen)))
        return Enrolment(enrolled, skipped=[one.error for one in chosen if one.error])

    return Search(videos, then)


@Blocking
async def start_identifying(
    gallery: Path | str, video: Path | str, method: str = "fused", preview: Path | str = "", person: int | None = None
) -> "Search[Identification]":
    """`identify` without waiting."""
    check_method(method)
    people = await in_thread(_READING, galleries.read_people, full_path(gallery))
    movie = full_path(preview) if preview else None
    if movie:
        check_preview(movie, full_path(video))

    async def then(found: tuple[VideoWalks, ...]) -> Identification:
        (finding,) = with_person(found, person)
        all_walks((finding,))  # fails if it has none
        answers = await in_thread("Comparing", answers_for, people, finding, method)
        if movie:
            await writing([], partial(write_gait_preview, finding, movie))
        verdict = chosen_verdict(answers, finding)
        return Identification(verdict.match, verdict.ranking, finding, answers)

    return Search(video, then)


def enrol(gallery: Path | str, name: str, videos: Videos, person: int | None = None) -> Enrolment:
    """Add the walks in these videos to a name. The gallery and the name are made if need be.

    A video with several walkers is refused, with their numbers, until `person` is one of those.
    """
    return start_enrolling(gallery, name, videos, person).finish()


def identify(
    gallery: Path | str, video: Path | str, method: str = "fused", preview: Path | str = "", person: int | None = None
) -> Identification:
    """Who walks. `answers` has every walker's; `match` and `ranking` are for this number, by default the first."""
    return start_identifying(gallery, video, method, preview, person).finish()


@Blocking
async def enrolled(gallery: Path | str) -> tuple[galleries.Person, ...]:
    return (await in_thread(_READING, galleries.read_gallery, full_path(gallery))).people


@Blocking
async def rename_enrolled(gallery: Path | str, name: str, new_name: str) -> None:
    await writing([], partial(galleries.rename, full_path(gallery), name, new_name))


@Blocking
async def remove_enrolled(gallery: Path | str, name: str) -> None:
    await writing([], partial(galleries.remove, full_path(gallery), name))


@Blocking
async def name_capture(armature: bpy.types.Object, name: str) -> None:
    """Give the name to its take, its armature and its action."""
    record = Record(armature)
    take = await record.read_take()
    await start_changing()
    await record.write_take(replace(take, observations=replace(take.observations, name=name)))
    for block in filter(None, (armature, armature.data, active_action(armature))):
        block.name = name


def show_curves(walk: WalkSample, name: str) -> bpy.types.Object:
    """The paper's figure 4, at the 3D cursor: the picture's plane is X and Z, and the cycle's time runs along Y."""
    data = bpy.data.curves.new(f"{name} curves", "CURVE")
    data.dimensions = "3D"
    data.bevel_depth = _THICKNESS
    data.bevel_resolution = 0
    closed = walk.curves[:_DRAWN, np.arange(LENGTH + 1) % LENGTH].astype("f4")  # the first point comes again
    for x, z in DEFAULT_HEIGHT * closed.swapaxes(1, 2):
        points = data.splines.new("POLY").points
        points.add(LENGTH)
        points.foreach_set("co", np.c_[x, np.linspace(0, _DEPTH, LENGTH + 1), z, np.ones_like(x)].ravel())
    ob = bpy.data.objects.new(data.name, data)
    ob.location = bpy.context.scene.cursor.location
    bpy.context.scene.collection.objects.link(ob)
    return ob
