"""Render clips with known truth, from subjects that the lift never trains on.

python tools/render_clips.py --validation FOLDER   nine clips to tune and measure on; they need no mocap
python tools/render_clips.py MOCAP                 the sample and the tests' clips, in place
python tools/render_clips.py MOCAP --gaits FOLDER  walks and jogs
python tools/render_clips.py MOCAP --excerpts      no clips, but the motion that --validation renders
"""

from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from command_line import parser_for, run
from studio.clip_sets import SHIPPED, VALIDATION, render_gaits, render_validation
from studio.excerpts import write_excerpts
from studio.filming import film, film_scene
from studio.mocap import trials_by_name
from studio.scenes import SIDE_ON, Scene, crossing, gestures, walker
from studio.trials import Trial

ROOT = Path(__file__).resolve().parents[1]
_SMALL_FILE = 27  # H.264's constant rate factor


def scenes_for_tests(trials: dict[str, Trial]) -> dict[str, Scene]:
    """Two people crossing, a pointing hand, and two walkers, of whom the first walks again in another room."""
    crossers, wide = crossing(trials, 1)
    (pointer,), close = gestures(trials)["point_5"]
    elsewhere = replace(SIDE_ON, seed=7, calm=False, wall_shadow=True, distance=6.4)
    return {
        "crossing": (crossers, replace(wide, size=(640, 360))),
        "pointing": ([replace(pointer, frames=slice(30, 54))], replace(close, size=(960, 960))),
        "ada": ([walker(trials["16_15"], seed=16, leftward=False)], SIDE_ON),
        "ada_elsewhere": ([walker(trials["16_16"], seed=16, leftward=True)], elsewhere),
        "ben": ([walker(trials["02_01"], seed=2, leftward=False)], SIDE_ON),
    }


def render_shipped(trials: dict[str, Trial]) -> None:
    for name, plan in tqdm(SHIPPED.items()):
        film(trials[plan.trial], plan.frames, plan.shot, ROOT / name)
    for name, (parts, shot) in tqdm(scenes_for_tests(trials).items()):
        film_scene(parts, replace(shot, quality=_SMALL_FILE), ROOT / "tests/data" / name)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("mocap", type=Path, nargs="?")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--validation", type=Path, metavar="FOLDER")
    instead.add_argument("--gaits", type=Path, metavar="FOLDER")
    instead.add_argument("--excerpts", action="store_true")
    args = parser.parse_args()
    if args.validation:
        render_validation(args.validation)
    elif not args.mocap:
        parser.error("only --validation works without MOCAP")
    elif args.gaits:
        render_gaits(trials_by_name(args.mocap), args.gaits)
    elif args.excerpts:
        trials = trials_by_name(args.mocap)
        write_excerpts([trials[plan.trial][plan.frames] for plan in VALIDATION.values()])
    else:
        render_shipped(trials_by_name(args.mocap))


if __name__ == "__main__":
    run(main)
