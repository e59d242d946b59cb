"""Render the mocap's plain walkers under changed conditions, and measure how well they are told apart.

python tools/score_walkers.py MOCAP FOLDER
"""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from command_line import parser_for, run
from footfall.core.identify.findings import look_for_walks
from footfall.core.identify.gallery import Gallery, Person, fitted
from footfall.core.identify.identify import identify
from footfall.core.identify.methods import METHODS
from footfall.core.identify.walk import WalkSample
from studio.filming import Part, Shot, film_scene
from studio.mocap import load_trials
from studio.scenes import PASS_FRAMES, SIDE_ON, walker
from studio.trials import Trial

_PLAIN_WALK = re.compile(r"(?i)(normal ?|casual)?walk(ing)?( ?forward)?[ 0-9]*")  # a trial's description
_CHECK_EVERY = 11  # frames
_LEAST_PROGRESS = 0.28  # leg lengths from one check to the next
_STRAIGHTNESS = 0.98  # the distance gained over the distance walked


def is_straight_walk(trial: Trial) -> bool:
    steps = np.diff(trial.root[::_CHECK_EVERY, :2], axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    return bool(lengths.min() > _LEAST_PROGRESS and np.linalg.norm(steps.sum(0)) > _STRAIGHTNESS * lengths.sum())


def plain_walks(trials: list[Trial]) -> dict[int, tuple[Trial, Trial]]:
    """The first and the last straight pass of each of CMU's subjects who has two."""
    passes: dict[int, list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.subject.isdigit() and _PLAIN_WALK.fullmatch(trial.description):
            starts = range(0, len(trial) - PASS_FRAMES + 1, PASS_FRAMES // 3)
            passes[int(trial.subject)] += filter(is_straight_walk, (trial[at : at + PASS_FRAMES] for at in starts))
    return {subject: (own[0], own[-1]) for subject, own in passes.items() if len(own) >= 2}


def probe_scenes(trial: Trial, subject: int) -> dict[str, tuple[Part, Shot]]:
    """By what is changed since enrolment."""
    part = walker(trial, subject, leftward=subject % 2 == 1)
    shot = replace(SIDE_ON, seed=1000 + subject)
    return {
        "same": (part, shot),
        "place": (part, replace(shot, calm=False, wall_shadow=True, distance=6.6, rise=1.6)),
        "clothes": (replace(part, outfit=1), replace(shot, calm=False)),
    }


def filmed_walks(part: Part, shot: Shot, stem: Path) -> list[WalkSample]:
    video = stem.with_suffix(".mp4")
    if not video.exists():
        film_scene([part], shot, stem)
    return list(look_for_walks([str(video)])[0].walks)


def report(people: list[Person], probes: dict[str, list[WalkSample]], method: str) -> str:
    """`probes` are by the name of the person who is really in them."""
    probes = {name: walks for name, walks in probes.items() if walks}
    verdicts = {name: identify(Gallery(tuple(people)), walks, method) for name, walks in probes.items()}
    first = sum(verdict.ranking[0][0] == name for name, verdict in verdicts.items())
    named = sum(verdict.match == name for name, verdict in verdicts.items())
    mistaken = [
        identify(Gallery((person,)), walks, method).match is not None
        for name, walks in probes.items()
        for person in people
        if person.name != name
    ]
    return (
        f"{first} of {len(people)} ranked first, {named} named; "
        f"a stranger is taken for the only person enrolled in {np.mean(mistaken):.0%}"
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()

    people = []
    probes: dict[str, dict[str, list[WalkSample]]] = defaultdict(dict)
    for subject, (enrolled, probe) in plain_walks(load_trials(args.mocap)).items():
        walks = filmed_walks(walker(enrolled, subject, leftward=False), SIDE_ON, args.folder / f"{subject}_enrolled")
        people.append(fitted(str(subject), tuple(walks)))
        for condition, (part, shot) in probe_scenes(probe, subject).items():
            probes[condition][str(subject)] = filmed_walks(part, shot, args.folder / f"{subject}_{condition}")
    for method in METHODS:
        for condition, own in probes.items():
            print(f"{method} {condition}: {report(people, own, method)}")


if __name__ == "__main__":
    run(main)
