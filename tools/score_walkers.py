"""Render the mocap's plain walkers under changed conditions, and measure how well they are told apart.

python tools/score_walkers.py MOCAP FOLDER
"""

import argparse
import csv
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from footfall.core.identify.findings import look_for_walks
from footfall.core.identify.gallery import Gallery, fitted
from footfall.core.identify.identify import identify
from footfall.core.settings import METHODS
from studio.filming import Part, Shot, film_scene
from studio.mocap import Trial, load_trials

_FRAMES = 78
SIDE_ON = Shot(size=(480, 270), lens=45, distance=5.6, rise=1.2, oversampling=2)
_PROBES = {  # what each changes of the part, and of the shot
    "same": ({}, {}),
    "place": ({}, {"calm": False, "wall_shadow": True, "distance": 6.6, "rise": 1.6}),
    "clothes": ({"outfit": 1}, {"calm": False}),
}


def walker(trial: Trial, seed: int, leftward: bool) -> Part:
    travel = trial.root[_FRAMES - 1] - trial.root[0]
    return Part(
        trial,
        slice(_FRAMES),
        seed,
        1.6 + 0.03 * (seed % 9),
        180 * leftward - np.degrees(np.arctan2(travel[1], travel[0])),
    )


def plain_walks(mocap: Path) -> dict[int, list[Trial]]:
    """Two straight ones for each subject who has them."""
    with (mocap / "index.tsv").open(newline="") as index:
        plain = {
            Path(row["file"]).stem
            for row in csv.DictReader(index, delimiter="\t")
            if re.fullmatch(r"(?i)(normal ?|casual)?walk(ing)?( ?forward)?[ 0-9]*", row["description"])
        }
    walks = defaultdict(list)
    for trial in load_trials(mocap):
        for start in range(0, len(trial.root) - _FRAMES + 1, _FRAMES // 3) if trial.name in plain else ():
            part = replace(
                trial, root=trial.root[start:], rotations=trial.rotations[start:], contacts=trial.contacts[start:]
            )
            steps = np.diff(part.root[:_FRAMES:11, :2], axis=0)
            if (
                np.linalg.norm(steps, axis=1).min() > 0.28
                and np.linalg.norm(steps.sum(0)) > 0.98 * np.linalg.norm(steps, axis=1).sum()
            ):
                walks[trial.subject].append(part)
    return {subject: [own[0], own[-1]] for subject, own in walks.items() if len(own) >= 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    def walks(name: str, part: Part, shot: Shot) -> list:
        if not (video := args.folder / f"{name}.mp4").exists():
            film_scene([part], shot, video.with_suffix(""))
        return look_for_walks([str(video)])[0].walks

    people, probes = [], defaultdict(dict)
    for subject, (enrolled, probe) in plain_walks(args.mocap).items():
        people.append(
            fitted(str(subject), tuple(walks(f"{subject}_enrolled", walker(enrolled, subject, False), SIDE_ON)))
        )
        for name, (of_part, of_shot) in _PROBES.items():
            shot = replace(SIDE_ON, seed=1000 + subject, **of_shot)
            probes[name][str(subject)] = walks(
                f"{subject}_{name}", replace(walker(probe, subject, subject % 2 == 1), **of_part), shot
            )
    for method in METHODS:
        for name, seen in probes.items():
            verdicts = {who: identify(Gallery(tuple(people)), own, method) for who, own in seen.items() if own}
            first, named = (
                sum(pick(verdict) == who for who, verdict in verdicts.items())
                for pick in (lambda v: v.ranking[0][0], lambda v: v.match)
            )
            alone = [
                identify(Gallery((one,)), seen[who], method).match
                for who in verdicts
                for one in people
                if one.name != who
            ]
            print(f"{method} {name}: {first} of {len(people)} ranked first, {named} named;", end=" ")
            print(
                f"a stranger is taken for the only person enrolled in {np.mean([bool(match) for match in alone]):.0%}"
            )


if __name__ == "__main__":
    main()
