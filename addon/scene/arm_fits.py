"""How a retarget fitted a character's arms. Its action keeps that, for the next correction to start from."""

import bpy
import numpy as np

from ...core.editing.retarget.bulk.following import ArmFit

# A custom property of the action. Saved files hold it, so other numbers in it need another name.
_ARM_FIT = "footfall_arm_fit"


def arm_fit_of(action: bpy.types.Action) -> ArmFit | None:
    stored = action.get(_ARM_FIT)
    if not stored:
        return None
    misfits = np.array(stored["misfits"])
    return ArmFit(np.array(stored["change"]).reshape(len(misfits), -1), misfits)


def remember_arm_fit(action: bpy.types.Action, fit: ArmFit) -> None:
    action[_ARM_FIT] = {"change": fit.change.ravel(), "misfits": fit.misfits}
