"""Run any capture command over a folder of clips, and score its output against their truth.

    python tools/score.py body CLIPS --run 'footfall capture {video} -o {out}.bvh'
    python tools/score.py body CLIPS --run 'footfall capture {video} --camera {camera} --height {height} -o {out}.bvh'
    python tools/score.py lineup CLIPS --run 'footfall capture {video} -o {out}.bvh -o {out}.camera.json'

It prints a line for each clip, then the means as JSON. docs/measuring.md describes the files and the columns.
"""

import json
import shlex
import sys
from math import isfinite
from pathlib import Path

from command_line import parser_for, run
from measuring.scoring import SCORERS, described, score_folder, summary


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=SCORERS)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--run", required=True, metavar="COMMAND")
    parser.add_argument("--only", default="*", help="a glob over the clips' names")
    args = parser.parse_args()

    results = []
    for name, result in score_folder(SCORERS[args.what], args.clips, shlex.split(args.run), args.only):
        print(f"{name:24} {described(result)}", flush=True)
        results.append(result)
    means = summary(results)
    print(json.dumps({column: round(value, 1) if isfinite(value) else None for column, value in means.items()}))
    if means["failed"]:
        sys.exit(1)


if __name__ == "__main__":
    run(main)
