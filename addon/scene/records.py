"""The record that a captured armature holds: its take, and how that was put into the scene.

It is the custom property `RECORD`, whose keys `Record` and `correction_record` name. A key that changes needs a new
`RECORD_VERSION`, and a step in `record_migrations`.
"""

import json
import logging
import uuid
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.formats.footage_paths import with_footage_at
from ...core.model.take import Take
from ..blender.paths import movie_path
from ..blender.steps import Blocking, in_thread
from ..blender.timing import Timing
from . import RECORD
from .packed_takes import pack_take, unpack_take
from .record_migrations import MIGRATIONS
from .record_summary import RECORD_VERSION, ListedPerson, ListedView, is_capture, record_version

log = logging.getLogger(__name__)
Value = TypeVar("Value")


class _Key(Generic[Value]):
    """An attribute of `Record` that is stored under a key. Blender reads a deleted data-block as None."""

    def __init__(self, key: str, default: Any = None) -> None:
        self._key = key
        self._default = default

    def __get__(self, record: "Record", owner: type) -> Value:
        return record.armature[RECORD].get(self._key, self._default)

    def __set__(self, record: "Record", value: Value) -> None:
        record.armature[RECORD][self._key] = value


@dataclass(frozen=True)
class ViewObjects:
    """What shows a view after the first. Either is None once the user has deleted it."""

    camera: bpy.types.Object | None
    footage: bpy.types.MovieClip | None


class Record:
    """Opening one brings it up to date, and refuses an object that is no capture, or one of a newer Footfall."""

    start: "_Key[int]" = _Key("start")  # the scene frame of the footage's first
    step: "_Key[float]" = _Key("step")  # scene frames for each of the footage's
    camera: "_Key[bpy.types.Object | None]" = _Key("camera")
    owns_camera: "_Key[bool]" = _Key("owns_camera")  # Footfall added the camera, and so may move it
    leads: "_Key[bool]" = _Key("leads")  # among the people of one clip, this one sets the camera and the background
    body: "_Key[bpy.types.Object | None]" = _Key("body")  # the mannequin
    footage: "_Key[bpy.types.MovieClip | None]" = _Key("footage")  # says where the footage is
    id: "_Key[str]" = _Key("id", "")  # by which characters' actions name this capture; see `needed_id`
    quality: "_Key[str]" = _Key("quality", "")  # of the capture, if known; another would number the people otherwise
    _take: "_Key[str]" = _Key("take")  # see `packed_takes`
    _settings: "_Key[str]" = _Key("settings")  # the take's, as JSON; read by `record_summary`
    _markers: "_Key[str]" = _Key("markers", "")  # the names of our timeline markers, one a line
    _weak: "_Key[list[int]]" = _Key("weak")  # read by `record_summary`
    _people: "_Key[list[dict]]" = _Key("people")  # read by `record_summary`
    _views: "_Key[list[dict]]" = _Key("views")  # read by `record_summary`
    _other_views: "_Key[list[dict]]" = _Key("other_views", ())

    def __init__(self, armature: bpy.types.Object | None) -> None:
        if armature is None or not is_capture(armature):
            raise FootfallError(f"{armature.name if armature else 'nothing'}: not an armature that Footfall captured")
        self.armature = armature
        version = record_version(armature)
        if version > RECORD_VERSION:
            raise FootfallError(f"{armature.name}: a newer Footfall captured it; update Footfall to work on it")
        for number, migrate in enumerate(MIGRATIONS[version - 1 :], version):
            log.info("%s: its record is migrated from version %d", armature.name, number)
            migrate(armature)
            armature[RECORD]["version"] = number + 1

    @classmethod
    def create(cls, armature: bpy.types.Object, camera: bpy.types.Object, owns_camera: bool, leads: bool) -> "Record":
        """One that has no take yet."""
        armature[RECORD] = {"version": RECORD_VERSION, "camera": camera, "owns_camera": owns_camera, "leads": leads}
        return cls(armature)

    @property
    def timing(self) -> Timing:
        return Timing(self.start, self.step, adopts=False)

    @property
    def marker_names(self) -> list[str]:
        return self._markers.split("\n")

    @property
    def other_views(self) -> list[ViewObjects]:
        return [ViewObjects(row.get("camera"), row.get("footage")) for row in self._other_views]

    @other_views.setter
    def other_views(self, views: list[ViewObjects]) -> None:
        self._other_views = [vars(view) for view in views]

    async def read_take(self) -> Take:
        """If the user has pointed a movie clip at footage that has moved, the take follows."""
        take = await in_thread("Reading the take", unpack_take, self._take, self.armature.name, bpy.data.filepath)
        movies = [self.footage, *(view.footage for view in self.other_views)]
        paths = [movie_path(movie) if movie else None for movie in movies]
        return with_footage_at(take, [path if path and path.is_file() else None for path in paths])

    async def write_take(self, take: Take) -> None:
        self._take = await in_thread("Storing the take", pack_take, take)
        self._settings = json.dumps(asdict(take.settings), default=np.generic.item)  # a script may give NumPy's

    def write_views(self, views: list[ListedView]) -> None:
        self._views = [asdict(view) for view in views]

    def write_markers(self, names: list[str], weak_starts: list[int]) -> None:
        self._markers = "\n".join(names)
        self._weak = weak_starts

    def write_people(self, people: list[ListedPerson]) -> None:
        self._people = [asdict(person) for person in people]

    def needed_id(self) -> str:
        """`id`, which is made on first use."""
        self.id = self.id or uuid.uuid4().hex
        return self.id


@Blocking
async def stored_take(armature: bpy.types.Object | None) -> Take:
    """The take that a captured armature holds."""
    return await Record(armature).read_take()


def recorded_camera(scene: bpy.types.Scene, armature: bpy.types.Object) -> bpy.types.Object | None:
    """None if the user has taken it out of this scene."""
    camera = Record(armature).camera
    return camera if camera and scene in camera.users_scene else None


def check_editable(ob: bpy.types.Object) -> None:
    if ob.library:
        raise FootfallError(f"{ob.name}: it is linked from another file; make a library override first")
