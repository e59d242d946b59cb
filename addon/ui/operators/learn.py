"""Learning a gait model."""

from pathlib import Path

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....core.base.errors import FootfallError
from .common import ONCE, chosen_files, load_api, reporting, told

_SOURCES = [
    ("ACTION", "Active Armature's Action", "A cycle, or a stretch of walking, on any armature"),
    ("TRACKS", "Movie Clip's Tracks", "Joints of the near side, tracked on side-on footage"),
]


class FOOTFALL_OT_learn_gait(Operator, ExportHelper):
    """Learn a gait model from an action or from tracked joints, save it, and choose it for the next capture"""

    bl_idname, bl_label, filename_ext = "footfall.learn_gait", "Learn Gait", ".gait"
    filter_glob: StringProperty(default="*.gait", options={"HIDDEN"})
    source: EnumProperty(name="From", description="What shows the gait", items=_SOURCES)
    clip: StringProperty(name="Movie Clip", description="The clip whose tracks mark the joints")

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "source")
        if self.source == "TRACKS":
            self.layout.prop_search(self, "clip", bpy.data, "movieclips")

    @reporting
    def execute(self, context: Context) -> set[str]:
        by_action = self.source == "ACTION"
        if not (source := context.view_layer.objects.active if by_action else bpy.data.movieclips.get(self.clip)):
            raise FootfallError("Select an armature first" if by_action else "Choose the movie clip")
        return _learn(self, context, source, self.filepath)


class FOOTFALL_OT_learn_gait_from_files(Operator, ImportHelper):
    """Learn a gait model from BVH files or marked joints, save it beside them, and choose it for the next capture"""

    bl_idname, bl_label = "footfall.learn_gait_from_files", "Learn Gait from Files"
    filter_glob: StringProperty(default="*.bvh;*.json", options={"HIDDEN"})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=ONCE | {"HIDDEN"})
    output: StringProperty(name="Model", description="Where to save it, if not beside the first file", options=ONCE)

    @reporting
    def execute(self, context: Context) -> set[str]:
        files = chosen_files(self)
        beside = files[0].with_suffix(".gait")
        if not self.output and beside.exists():
            raise FootfallError(f"{beside}: it exists; give the model another name")
        return _learn(self, context, files, self.output or beside)


def _learn(operator: Operator, context: Context, source: object, output: Path | str) -> set[str]:
    from ....core.formats.gait_model_file import describe

    model, panel = load_api().learn_gait(source, output), context.scene.footfall
    panel.subject, panel.gait_model = "FILE", str(output)
    return told(operator, f"{model.name}: {describe(model)}")
