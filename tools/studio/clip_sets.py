"""The single-person clips that the project renders, all from subjects that the lift never trains on."""

from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from tqdm import tqdm

from footfall.core.base.errors import FootfallError

from .excerpts import read_excerpts
from .filming import Shot, film
from .loops import looped
from .trials import Trial


@dataclass(frozen=True)
class ClipPlan:
    trial: str
    frames: slice
    shot: Shot


_ALL = slice(None)
_SMALL = Shot(size=(640, 360), quality=27)
_QUICK = Shot(size=(960, 540), oversampling=1, calm=False)

SHIPPED = {
    "sample_scenes/walk": ClipPlan("16_17", _ALL, Shot(seed=40, size=(960, 540), distance=4.2, heading=35)),
    "tests/data/jump": ClipPlan("16_05", _ALL, replace(_SMALL, seed=36, height=1.6, distance=4, heading=70)),
    "tests/data/pan": ClipPlan("16_15", slice(15, 90), replace(_SMALL, seed=38, lens=50, heading=90, move="pan")),
    "tests/data/follow": ClipPlan(
        "16_15", slice(15, 105), replace(_SMALL, seed=40, heading=110, distance=3.5, move="follow")
    ),
    "tests/data/camouflage": ClipPlan("16_15", slice(15, 90), replace(_SMALL, seed=44, heading=285, camouflaged=True)),
    "tests/data/stairs": ClipPlan("143_17", slice(30, 150), replace(_SMALL, seed=42, distance=5, heading=10, rise=1.7)),
}
VALIDATION = {
    "walk": ClipPlan("49_01", _ALL, replace(_QUICK, seed=21, heading=60, distance=5.5, lens=70)),
    "walk_follow": ClipPlan("16_32", _ALL, replace(_QUICK, seed=22, heading=120, distance=3.5, move="follow")),
    "run_pan": ClipPlan("143_04", slice(60, 210), replace(_QUICK, seed=23, distance=6, lens=45, move="pan")),
    "jump": ClipPlan("16_03", _ALL, replace(_QUICK, seed=24, height=1.85, heading=40, rise=0.9)),
    "punch_handheld": ClipPlan(
        "02_05", slice(30, 180), replace(_QUICK, seed=25, distance=3.5, heading=100, move="handheld")
    ),
    "cartwheel": ClipPlan("49_06", _ALL, replace(_QUICK, seed=26, height=1.62, heading=80, distance=5)),
    "dance": ClipPlan("49_12", slice(30, 180), replace(_QUICK, seed=27, size=(540, 960), heading=200, distance=3.5)),
    "sit": ClipPlan("143_19", slice(60, 210), replace(_QUICK, seed=28, heading=310, rise=2.2)),
    "stairs": ClipPlan("143_17", slice(30, 210), replace(_QUICK, seed=29, heading=20, distance=5.5)),
}

_WALKS = ["02_01", "02_02", *(f"16_{n}" for n in (11, 15, 17, 19, 21, 23, 25, 27, 29, 31, 47, 58)), "49_01", "143_32"]
_JOGS = ["02_03", "16_35", "16_36", "16_37", "16_41", "16_45", "16_55", "16_56"]
_WALK_FRAMES = 130
_JOG_FRAMES = 60
_OFF_SIDE = 0, 180, 35, 200, 320, 150, 10, 230  # degrees by which the camera stands off the side of the path


def render_validation(folder: Path, only: str = "*") -> list[Path]:
    """The videos whose names match `only`. Those that the folder lacks are rendered, from the excerpts."""
    plans = {name: plan for name, plan in VALIDATION.items() if fnmatch(name, only)}
    if not plans:
        raise FootfallError(f"{only}: no clip has such a name; there are {', '.join(VALIDATION)}")
    excerpts = read_excerpts()
    for name, plan in tqdm(plans.items(), "rendering"):
        if not (folder / f"{name}.mp4").exists():
            film(excerpts[plan.trial], _ALL, plan.shot, folder / name)
    return [folder / f"{name}.mp4" for name in plans]


def render_gaits(trials: dict[str, Trial], folder: Path) -> None:
    """Walks and jogs from either side and at an angle, a third of them in camouflage. Short jogs are looped."""
    for index, name in enumerate(tqdm(_WALKS + _JOGS)):
        if name in _JOGS:
            gait = "jog"
            trial = next(iter(looped([trials[name]])), trials[name])[:_JOG_FRAMES]
        else:
            gait = "walk"
            trial = trials[name][:_WALK_FRAMES]
        shot = replace(
            _QUICK,
            seed=100 + index,
            size=(1280, 720),
            heading=trial.bearing() + _OFF_SIDE[index % len(_OFF_SIDE)],
            camouflaged=index % 3 == 2,
            height=1.58 + 0.04 * (index % 8),
            distance=5.2 + index % 3,
            rise=1 + 0.3 * (index % 5),
        )
        film(trial, _ALL, shot, folder / f"{gait}_{name}")
