"""Render clips with known truth, from subjects that the lift never trains on.

python tools/render_clips.py MOCAP                      the sample and the tests' clips, in place
python tools/render_clips.py MOCAP --validation FOLDER  a wider set, to tune and measure on
python tools/render_clips.py MOCAP --gaits FOLDER       walks and jogs, likewise
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from score_scenes import crossing, gestures
from score_walkers import SIDE_ON, walker
from studio.filming import Part, Shot, film, film_scene
from studio.mocap import Trial, load_trials
from training.loops import looped

ROOT = Path(__file__).resolve().parents[1]
_SMALL = Shot(size=(640, 360), quality=27)
SHIPPED = {
    "sample_scenes/walk": ("16_17", slice(None), Shot(seed=40, size=(960, 540), distance=4.2, heading=35)),
    "tests/data/jump": ("16_05", slice(None), replace(_SMALL, seed=36, height=1.6, distance=4, heading=70)),
    "tests/data/pan": ("16_15", slice(15, 90), replace(_SMALL, seed=38, lens=50, heading=90, move="pan")),
    "tests/data/follow": ("16_15", slice(15, 105), replace(_SMALL, seed=40, heading=110, distance=3.5, move="follow")),
    "tests/data/camouflage": ("16_15", slice(15, 90), replace(_SMALL, seed=44, heading=285, camouflaged=True)),
    "tests/data/stairs": ("143_17", slice(30, 150), replace(_SMALL, seed=42, distance=5, heading=10, rise=1.7)),
}
_QUICK = Shot(size=(960, 540), oversampling=1, calm=False)
VALIDATION = {
    "walk": ("49_01", slice(None), replace(_QUICK, seed=21, heading=60, distance=5.5, lens=70)),
    "walk_follow": ("16_32", slice(None), replace(_QUICK, seed=22, heading=120, distance=3.5, move="follow")),
    "run_pan": ("143_04", slice(60, 210), replace(_QUICK, seed=23, distance=6, lens=45, move="pan")),
    "jump": ("16_03", slice(None), replace(_QUICK, seed=24, height=1.85, heading=40, rise=0.9)),
    "punch_handheld": ("02_05", slice(30, 180), replace(_QUICK, seed=25, distance=3.5, heading=100, move="handheld")),
    "cartwheel": ("49_06", slice(None), replace(_QUICK, seed=26, height=1.62, heading=80, distance=5)),
    "dance": ("49_12", slice(30, 180), replace(_QUICK, seed=27, size=(540, 960), heading=200, distance=3.5)),
    "sit": ("143_19", slice(60, 210), replace(_QUICK, seed=28, heading=310, rise=2.2)),
    "stairs": ("143_17", slice(30, 210), replace(_QUICK, seed=29, heading=20, distance=5.5)),
}
_WALKS = "02_01 02_02 16_11 16_15 16_17 16_19 16_21 16_23 16_25 16_27 16_29 16_31 16_47 16_58 49_01 143_32"
_JOGS = "02_03 16_35 16_36 16_37 16_41 16_45 16_55 16_56"
_AHEAD = 0, 180, 35, 200, 320, 150, 10, 230  # degrees by which the camera stands off the side of the path


def gait_clips(trials: dict[str, Trial]) -> dict[str, tuple[str, slice, Shot]]:
    """From either side and at an angle, a third of them in camouflage. Short jogs are looped."""
    clips = {}
    for index, name in enumerate(f"{_WALKS} {_JOGS}".split()):
        jog = name in _JOGS
        if jog and (loops := looped([trials[name]])):
            trials[name] = loops[0]
        frames = slice(60 if jog else 130)
        travel = trials[name].root[frames][-1] - trials[name].root[0]
        heading = np.degrees(np.arctan2(travel[1], travel[0])) + _AHEAD[index % len(_AHEAD)]
        shot = replace(_QUICK, seed=100 + index, size=(1280, 720), heading=heading, camouflaged=index % 3 == 2)
        shot = replace(shot, height=1.58 + 0.04 * (index % 8), distance=5.2 + index % 3, rise=1 + 0.3 * (index % 5))
        clips[f"{'jog' if jog else 'walk'}_{name}"] = name, frames, shot
    return clips


def scenes_for_tests(trials: dict[str, Trial]) -> dict[str, tuple[list[Part], Shot]]:
    """Two people crossing, a pointing hand, and two walkers, of whom the first walks again in another room."""
    (parts, shot), small = crossing(trials, 1), replace(SIDE_ON, quality=27)
    _, hands, close = next(scene for scene in gestures(trials) if scene[0] == "point_5")
    return {
        "crossing": (parts, replace(shot, size=(640, 360), quality=27)),
        "pointing": ([replace(hands, frames=slice(30, 54))], replace(close, size=(960, 960), quality=27)),
        "ada": ([walker(trials["16_15"], 16, False)], small),
        "ada_elsewhere": (
            [walker(trials["16_16"], 16, True)],
            replace(small, seed=7, calm=False, wall_shadow=True, distance=6.4),
        ),
        "ben": ([walker(trials["02_01"], 2, False)], small),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("--validation", type=Path, metavar="FOLDER")
    parser.add_argument("--gaits", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    trials: dict[str, Trial] = {trial.name: trial for trial in load_trials(args.mocap)}
    clips = gait_clips(trials) if args.gaits else VALIDATION if args.validation else SHIPPED
    for name, (trial, frames, shot) in tqdm(clips.items()):
        stem = (args.gaits or args.validation or ROOT) / name
        stem.parent.mkdir(parents=True, exist_ok=True)
        film(trials[trial], frames, shot, stem)
    for name, scene in scenes_for_tests(trials).items() if clips is SHIPPED else ():
        film_scene(*scene, ROOT / "tests/data" / name)


if __name__ == "__main__":
    main()
