"""Learning a gait model."""

from pathlib import Path

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context, MovieClip, Object, Operator

from ....core.base.errors import FootfallError
from ... import api
from ...blender.paths import full_path
from ..properties import ONCE
from ..properties.capture import panel_values
from .bases import OpensFile, SavesFile, Status
from .common import told
from .modal import InSteps

_SOURCES = [
    ("ACTION", "Active Armature's Action", "A cycle, or a stretch of walking, on any armature"),
    ("TRACKS", "Movie Clip's Tracks", "Joints of the near side, tracked on side-on footage"),
]


class FOOTFALL_OT_learn_gait(InSteps, SavesFile, Operator):
    """Learn a gait model from an action or from tracked joints, save it, and choose it for the next capture"""

    bl_idname = "footfall.learn_gait"
    bl_label = "Learn Gait"
    filename_ext = ".gait"
    filter_glob: StringProperty(default="*.gait", options={"HIDDEN"})
    source: EnumProperty(name="From", description="What shows the gait", items=_SOURCES)
    clip: StringProperty(name="Movie Clip", description="The clip whose tracks mark the joints")

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "source")
        if self.source == "TRACKS":
            self.layout.prop_search(self, "clip", bpy.data, "movieclips")

    async def work(self, context: Context) -> Status:
        source: Object | MovieClip | None
        if self.source == "ACTION":
            source = context.view_layer.objects.active
            if not source:
                raise FootfallError("Select an armature first")
        else:
            source = bpy.data.movieclips.get(self.clip)
            if not source:
                raise FootfallError("Choose the movie clip")
        return await _learn(self, context, source, self.filepath)


class FOOTFALL_OT_learn_gait_from_files(InSteps, OpensFile, Operator):
    """Learn a gait model from BVH files or marked joints, save it beside them, and choose it for the next capture"""

    bl_idname = "footfall.learn_gait_from_files"
    bl_label = "Learn Gait from Files"
    filter_glob: StringProperty(default="*.bvh;*.json", options={"HIDDEN"})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=ONCE | {"HIDDEN"})
    output: StringProperty(name="Model", description="Where to save it, if not beside the first file", options=ONCE)

    async def work(self, context: Context) -> Status:
        files = self._chosen_files()
        beside = files[0].with_suffix(".gait")
        if not self.output and beside.exists():
            raise FootfallError(f"{beside}: it exists; give the model another name")
        return await _learn(self, context, files, self.output or beside)

    def _chosen_files(self) -> list[Path]:
        """All that were picked in the file browser, or the one that a script gave."""
        path = full_path(self.filepath)
        folder = path if path.is_dir() else path.parent
        return [folder / file.name for file in self.files if file.name] or [path]


async def _learn(
    operator: Operator, context: Context, source: Object | MovieClip | list[Path], output: Path | str
) -> Status:
    from ....core.formats.gait_model_file import describe

    model = await api.learn_gait.steps(source, output)
    panel = panel_values(context)
    panel.subject = "FILE"
    panel.gait_model = str(output)
    return told(operator, f"{model.name}: {describe(model)}")
