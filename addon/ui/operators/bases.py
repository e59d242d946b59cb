"""Bases of operators.

Blender registers the properties of a base only if that is no `Operator` itself. Type checkers are told that it is one.
"""

from typing import TYPE_CHECKING, Any

from bpy.types import Context, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

Status = set[Any]  # of "FINISHED", "CANCELLED" and the like

if TYPE_CHECKING:
    from bpy.types import Operator as OperatorMixin

    class OpensFile(Operator):
        filepath: str

    class SavesFile(Operator):
        filepath: str

        def check(self, context: Context) -> bool: ...

else:
    OperatorMixin = object
    OpensFile = ImportHelper
    SavesFile = ExportHelper
