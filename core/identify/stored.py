"""How walks and the models that are fitted to them are stored."""

from ..formats.schema import BOOL, FLOAT, INT, Array, Location, Record
from ..model.humanoid import POINTS
from ..model.network_specs import LANDMARKS
from .mixture import CurveModel
from .traits import Traits
from .walk import LENGTH, ROWS, WalkSample


def _check_walk(walk: WalkSample, at: Location) -> None:
    at.require(walk.period > 0 and len(walk.curves), "has no period or no curves")
    at.require(0 < len(walk.velocities) == len(walk.phases) - 1, "needs a velocity between each two pictures")


def _check_curve_model(model: CurveModel, at: Location) -> None:
    at.require_size("dimensions", 2 + len(model.axes))
    at.require(len(model.axes) and len(model.weights), "is empty")
    at.require((model.variances > 0).all() and (model.weights > 0).all(), "has a Gaussian without weight or variance")


def _check_traits(traits: Traits, at: Location) -> None:
    at.require(traits.count > 0 and traits.sizes.sum() == len(traits.values), "has cues that do not add up")


WALK = Record(
    WalkSample,
    _check_walk,
    extractor=INT,
    side_on=BOOL,
    period=FLOAT,
    phases=Array("pictures"),
    curves=Array("curves", LENGTH, 2),
    joints=Array("pictures", len(LANDMARKS), 2),
    edges=Array("pictures", ROWS, 3),
    velocities=Array("steps", ROWS, 2, 2),
    skeleton=Array("pictures", len(POINTS), 3),
)
CURVE_MODEL = Record(
    CurveModel,
    _check_curve_model,
    mean=Array(2 * LENGTH),
    axes=Array("axes", 2 * LENGTH),
    weights=Array("gaussians"),
    centres=Array("gaussians", "dimensions"),
    variances=Array("gaussians", "dimensions"),
)
TRAITS = Record(
    Traits,
    _check_traits,
    side_on=BOOL,
    count=INT,
    noise=FLOAT,
    values=Array("values", kinds="c"),
    sizes=Array("cues", kinds="iu"),
)
