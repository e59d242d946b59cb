"""Telling walkers apart, from within Blender. The pose network runs in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

import bpy
import numpy as np

from ...core.formats.movie import check_preview
from ...core.identify import gallery as galleries
from ...core.identify.curves import LENGTH
from ...core.identify.findings import VideoWalks, all_walks
from ...core.identify.identify import Verdict, check_method
from ...core.identify.identify import identify as rank
from ...core.identify.preview import write_gait_preview
from ...core.identify.walk import WalkSample
from ...core.jobs.job import WalksJob
from ...core.model.humanoid import DEFAULT_HEIGHT
from ..blender.actions import active_action
from ..blender.paths import full_path
from ..blender.timing import scene_fps
from ..scene.records import store_take, stored_take

Outcome = TypeVar("Outcome")
Videos = Path | str | Sequence[Path | str]
_DRAWN, _DEPTH = 300, 1.5  # curves, and the metres along which a cycle's time is drawn


@dataclass(frozen=True)
class Enrolment:
    person: galleries.Person
    skipped: list[str]  # a line for each video without a walk


@dataclass(frozen=True)
class Identification(Verdict):
    finding: VideoWalks


class Search(Generic[Outcome]):
    """For walks. End it with its `finish()` or `job.cancel()`.

    Quote it in annotations: typing's cache would keep bpy alive, and the module bpy 4.2 then crashes at exit.
    """

    def __init__(self, videos: Videos, then: Callable[[tuple[VideoWalks, ...]], Outcome]) -> None:
        paths = [full_path(video) for video in ([videos] if isinstance(videos, Path | str) else videos)]
        self.job, self._then = WalksJob(paths, scene_fps(bpy.context.scene)), then

    def finish(self) -> Outcome:
        return self._then(self.job.result())


def start_enrolling(gallery: Path | str, name: str, videos: Videos) -> "Search[Enrolment]":
    galleries.check_enrolment(path := full_path(gallery), name)
    return Search(
        videos,
        lambda found: Enrolment(
            galleries.enrol(path, name, all_walks(found)), [one.error for one in found if one.error]
        ),
    )


def start_identifying(
    gallery: Path | str, video: Path | str, method: str = "fused", preview: Path | str = ""
) -> "Search[Identification]":
    check_method(method)
    people, movie = galleries.read_people(full_path(gallery)), full_path(preview) if preview else None
    if movie:
        check_preview(movie, full_path(video))

    def then(found: tuple[VideoWalks, ...]) -> Identification:
        verdict = rank(people, all_walks(found), method)
        if movie:
            write_gait_preview(found[0], movie)
        return Identification(verdict.match, verdict.ranking, found[0])

    return Search(video, then)


def enrol(gallery: Path | str, name: str, videos: Videos) -> Enrolment:
    """Add the walks in these videos to a person. The gallery and the person are made if need be."""
    return start_enrolling(gallery, name, videos).finish()


def identify(gallery: Path | str, video: Path | str, method: str = "fused", preview: Path | str = "") -> Identification:
    return start_identifying(gallery, video, method, preview).finish()


def enrolled(gallery: Path | str) -> tuple[galleries.Person, ...]:
    return galleries.read_gallery(full_path(gallery)).people


def rename_enrolled(gallery: Path | str, name: str, new_name: str) -> None:
    galleries.rename(full_path(gallery), name, new_name)


def remove_enrolled(gallery: Path | str, name: str) -> None:
    galleries.remove(full_path(gallery), name)


def name_capture(armature: bpy.types.Object, name: str) -> None:
    """Its take, armature and action."""
    take = stored_take(armature)
    store_take(armature, replace(take, observations=replace(take.observations, name=name)))
    for block in filter(None, (armature, armature.data, active_action(armature))):
        block.name = name


def show_curves(walk: WalkSample, name: str) -> bpy.types.Object:
    """The paper's figure 4, at the 3D cursor: the picture's plane is X and Z, and the cycle's time runs along Y."""
    data = bpy.data.curves.new(f"{name} curves", "CURVE")
    data.dimensions, data.bevel_depth, data.bevel_resolution = "3D", 0.0015, 0
    for x, z in DEFAULT_HEIGHT * walk.curves[:_DRAWN, np.arange(LENGTH + 1) % LENGTH].astype("f4").swapaxes(1, 2):
        points = data.splines.new("POLY").points
        points.add(LENGTH)
        points.foreach_set("co", np.c_[x, np.linspace(0, _DEPTH, LENGTH + 1), z, np.ones_like(x)].ravel())
    ob = bpy.data.objects.new(data.name, data)
    ob.location = bpy.context.scene.cursor.location
    bpy.context.scene.collection.objects.link(ob)
    return ob
