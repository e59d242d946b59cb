"""Running a capture command on each clip of a folder, and scoring what it writes.

A command is a list of words, in which {video}, {camera}, {height} and {out} are filled in. The word {views} becomes
`--view NAME.b.mp4 --view NAME.c.mp4` and so on.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from footfall.core.base.errors import FootfallError
from footfall.core.formats.camera_json import read_camera

from . import body, face, lineup
from .commands import timed

Scores = dict[str, float]


@dataclass(frozen=True)
class Run:
    """One run of a command on one clip."""

    stem: Path  # of the clip's files
    truth: dict[str, np.ndarray]
    output: Path  # the stem of what the command wrote
    camera_given: bool
    seconds: float


@dataclass(frozen=True)
class Scorer:
    truth_ending: str
    measure: Callable[[Run], Scores]


def _body(run: Run) -> Scores:
    fps = float(run.truth["fps"])
    truth = body.limb_joints(run.truth["names"].tolist(), run.truth["joints"])
    scores = body.measure(body.read_joints(run.output, fps), truth, fps, run.camera_given)
    return scores | {"fps": len(truth) / run.seconds}


def _lineup(run: Run) -> Scores:
    joints = body.read_joints(run.output)
    pixels = read_camera(Path(f"{run.output}.camera.json")).project(joints, np.arange(len(joints)))
    return lineup.measure(pixels, run.truth["pixels"], run.truth["confidence"])


def _face(run: Run) -> Scores:
    shapes = face.read_shapes(Path(f"{run.output}.csv"), run.truth["names"].tolist())
    scores = face.measure(shapes, run.truth["weights"].astype(float))
    head_error = face.head_error(face.read_head(run.output), run.truth["head"])
    return scores | {"head_deg": head_error, "fps": len(shapes) / run.seconds}


SCORERS = {
    "body": Scorer(".truth.npz", _body),
    "lineup": Scorer(".pixels.npz", _lineup),
    "face": Scorer(".truth.npz", _face),
}


def score_folder(
    scorer: Scorer, folder: Path, command: list[str], only: str = "*"
) -> Iterator[tuple[str, Scores | str]]:
    """Each clip's name, with its scores or with why it has none. `only` is a glob over the names."""
    truths = sorted(folder.glob(only + scorer.truth_ending))
    if not truths:
        raise FootfallError(f"{folder}: it holds no {only}{scorer.truth_ending}")
    for path in truths:
        name = path.name.removesuffix(scorer.truth_ending)
        result: Scores | str
        with tempfile.TemporaryDirectory() as scratch:
            try:
                result = scorer.measure(_run(command, folder / name, dict(np.load(path)), Path(scratch, name)))
            except (FootfallError, OSError, ValueError) as error:
                result = str(error)
        yield name, result


def _run(command: list[str], stem: Path, truth: dict[str, np.ndarray], output: Path) -> Run:
    fields = {"{video}": f"{stem}.mp4", "{camera}": f"{stem}.camera.json", "{out}": str(output)}
    if "height" in truth:
        fields["{height}"] = f"{truth['height']:.2f}"
    words = []
    for word in command:
        if word == "{views}":
            for view in sorted(stem.parent.glob(f"{stem.name}.?.mp4")):
                words += ["--view", str(view)]
            continue
        for field, value in fields.items():
            word = word.replace(field, value)
        words.append(word)
    camera_given = any("{camera}" in word for word in command)
    return Run(stem, truth, output, camera_given, seconds=timed(*words))


def summary(results: list[Scores | str]) -> Scores:
    """Each column's mean over the clips that have it, and how many clips were scored and how many failed."""
    rows = [result for result in results if not isinstance(result, str)]
    means = {}
    for column in rows[0] if rows else ():
        known = [row[column] for row in rows if np.isfinite(row[column])]
        means[column] = float(np.mean(known)) if known else np.nan
    if "pose_mm" in means:
        means["worst_mm"] = max(row["pose_mm"] for row in rows)
    return means | {"clips": len(rows), "failed": len(results) - len(rows)}


def described(result: Scores | str) -> str:
    if isinstance(result, str):
        return f"FAILED {result}"
    return "  ".join(f"{column} {value:6.1f}" for column, value in result.items())


def markdown_table(rows: list[list[str]]) -> str:
    """The first row is the head."""
    head, *others = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *others))
