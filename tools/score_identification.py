"""Score gait identification on clips named personNN_dS_passP.mp4, as cut from the KTH set's walks.

    python tools/score_identification.py CLIPS [flags for `footfall gait enrol` and `footfall gait identify`]

S is 1 outdoors, 3 in other clothes and 4 indoors. Probes are copied under shuffled names that give nothing away.
"""

import json
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from command_line import parser_for, run
from footfall.core.base.errors import FootfallError
from measuring.commands import FOOTFALL, timed

PROTOCOLS = {  # the clips to enrol, and those to identify
    "same_d1": ("*_d1_pass[12].mp4", "*_d1_pass[34].mp4"),
    "same_d3": ("*_d3_pass[12].mp4", "*_d3_pass[34].mp4"),
    "clothes": ("*_d1_*.mp4", "*_d3_*.mp4"),
    "place": ("*_d1_*.mp4", "*_d4_*.mp4"),
}
STRANGERS = {f"person{number:02}" for number in (5, 10, 15, 20, 25)}  # left out when `clothes` is repeated


def person(clip: Path) -> str:
    return clip.name.partition("_")[0]


def identify(enrolled: list[Path], probes: list[Path], flags: list[str]) -> list[tuple[str, dict]]:
    """For each probe, who it really is, and Footfall's answer."""
    with tempfile.TemporaryDirectory() as scratch:
        gallery = str(Path(scratch, "people.gallery"))
        for name in sorted({person(clip) for clip in enrolled}):
            own = [clip for clip in enrolled if person(clip) == name]
            timed(*FOOTFALL, "gait", "enrol", gallery, name, *own, *flags)
        copies = [str(shutil.copy(clip, Path(scratch, f"probe{index}.mp4"))) for index, clip in enumerate(probes)]
        command = [*FOOTFALL, "gait", "identify", gallery, *copies, "--json", *flags]
        output = subprocess.run(command, stdout=subprocess.PIPE).stdout  # a probe without a walk sets the status
    answers = json.loads(output or "[]")
    if len(answers) != len(probes):
        raise FootfallError(f"there are {len(answers)} answers to {len(probes)} probes")
    return list(zip(map(person, probes), answers))


def percent(hits: list[bool]) -> float | None:
    return round(100 * sum(hits) / len(hits), 1) if hits else None


def ranked_within(places: int, answers: list[tuple[str, dict]]) -> float | None:
    return percent([name in [row["name"] for row in answer["ranking"][:places]] for name, answer in answers])


def named(answers: list[tuple[str, dict]]) -> dict[str, float | None]:
    """How often a stranger is given any name, and somebody known their own."""
    return {
        "strangers_named": percent([answer["match"] is not None for name, answer in answers if name in STRANGERS]),
        "known_named": percent([answer["match"] == name for name, answer in answers if name not in STRANGERS]),
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("clips", type=Path)
    args, flags = parser.parse_known_args()
    scores = {}
    for protocol, patterns in PROTOCOLS.items():
        enrolled, probes = (sorted(args.clips.glob(pattern)) for pattern in patterns)
        if not (enrolled and probes):
            continue
        random.Random(0).shuffle(probes)
        answers = identify(enrolled, probes, flags)
        scores[protocol] = ranked_within(1, answers)
        scores[f"{protocol}_top5"] = ranked_within(5, answers)
        if protocol == "clothes":
            scores |= named(identify([clip for clip in enrolled if person(clip) not in STRANGERS], probes, flags))
    if not scores:
        raise FootfallError(f"{args.clips}: it holds no clips named personNN_dS_passP.mp4")
    print(json.dumps(scores))


if __name__ == "__main__":
    run(main)
