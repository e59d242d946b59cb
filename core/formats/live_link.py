"""A face in the CSV layout of Epic's Live Link Face: a timecode, 52 shapes, and the head's and the eyes' angles."""

import csv
import io
import re
from dataclasses import dataclass
from math import isfinite, nan
from pathlib import Path
from typing import Final

import numpy as np
import scipy

from ..base.errors import FootfallError
from ..base.files import read_text
from ..base.geometry import facing, heading
from ..base.signals import interpolate
from ..model.face_shapes import SHAPES, gaze, weights_of
from ..model.motion import Channels, Motion

_LARGEST_FILE = 200 * 10**6  # bytes: an hour at 60 rows a second
_LONGEST_HOURS = 6
_TITLE_LINES = 20  # that may stand above the header
_DELIMITERS = ",;\t"
_HEAD_COLUMNS = "HeadYaw", "HeadPitch", "HeadRoll"
_EYE_COLUMNS = tuple(f"{side}Eye{angle}" for side in ("Left", "Right") for angle in ("Yaw", "Pitch", "Roll"))
_TIMECODE = re.compile(r"(\d{1,2}):(\d{1,2}):(\d{1,2})[:;](\d{1,3}(?:[.,]\d*)?)")  # hours, minutes, seconds, frames
_TIMECODE_RATES = 60, 30, 25, 24, 50, 48, 120, 100  # frames a second; the first is the app's default, and ours
_DECIMALS = 6
_DAY = 24 * 3600  # seconds
_LARGEST_VALUE = 10  # far beyond any weight, and any angle in radians

# The head's yaw, pitch and roll are rotations about its own Z, X and Y axes, in that order, times these signs.
# So yaw is positive to the performer's right, pitch upwards, and roll towards the left shoulder.
_HEAD_ORDER: Final = "ZXY"
_HEAD_SIGNS = np.array([-1, -1, 1])


@dataclass(frozen=True)
class FaceRecording:
    times: np.ndarray  # (rows,) seconds from the first row, ascending
    face: Channels  # those of `SHAPES` that the file has
    head: np.ndarray  # (rows, 3, 3) from rest, in a body's axes: X to its left, Y backwards and Z up

    def at_rate(self, fps: float) -> "FaceRecording":
        """With a row for each frame."""
        times = np.arange(round(self.times[-1] * fps) + 1) / fps
        face = Channels(self.face.names, interpolate(times, self.times, self.face.values))
        head = scipy.spatial.transform.Rotation.from_matrix(interpolate(times, self.times, self.head))
        return FaceRecording(times, face, head.as_matrix())


def live_link_bytes(face: Channels, motion: Motion) -> bytes:
    """A row for each frame. The head's yaw counts from the way that it faces on the whole, where a phone would be."""
    head = motion.world_rotations()[:, motion.skeleton.names.index("Head")]
    from_phone = facing(-heading(head.mean(0))) @ head
    head_angles = scipy.spatial.transform.Rotation.from_matrix(from_phone).as_euler(_HEAD_ORDER, suppress_warnings=True)
    eye_angles = np.pad(-gaze(face), [(0, 0), (0, 0), (0, 1)])  # the app's are positive to the right and downwards
    values = np.c_[weights_of(face), _HEAD_SIGNS * head_angles, eye_angles.reshape(len(head), -1)]

    shapes = [name[0].upper() + name[1:] for name in SHAPES]
    columns = [*shapes, *_HEAD_COLUMNS, *_EYE_COLUMNS]
    row_format = f"%s,{len(columns)}" + f",%.{_DECIMALS}f" * len(columns) + "\n"
    text = io.BytesIO()
    text.write(",".join(["Timecode", "BlendShapeCount", *columns]).encode() + b"\n")
    for frame, row in enumerate(values.round(_DECIMALS) + 0.0):  # the sum has no negative zeros
        text.write((row_format % (_timecode(frame / motion.fps), *row.tolist())).encode())
    return text.getvalue()


def read_live_link(path: Path) -> FaceRecording:
    """As the app writes it, or as a spreadsheet saves it again. The eyes' angles are left out: the shapes hold them."""
    header, rows = _table(path)
    shapes = tuple(name for name in SHAPES if name.lower() in header)
    if not shapes:
        raise FootfallError(f"{path}: it has no column for any of ARKit's shapes, such as JawOpen")
    if not rows:
        raise FootfallError(f"{path}: it has no rows below its header")

    def numbers(name: str) -> np.ndarray:
        if name.lower() not in header:
            return np.zeros(len(rows))
        if header.count(name.lower()) > 1:
            raise FootfallError(f"{path}: it has two columns named {name}")
        column = header.index(name.lower())
        return np.array([_number(row[column], path, line, name) for line, row in rows.items()])

    weights = np.transpose([numbers(name) for name in shapes])
    angles = np.transpose([numbers(name) for name in _HEAD_COLUMNS])
    head = scipy.spatial.transform.Rotation.from_euler(_HEAD_ORDER, _HEAD_SIGNS * angles).as_matrix()
    times = _times({line: row[header.index("timecode")] for line, row in rows.items()}, path)
    times, kept = np.unique(times, return_index=True)
    return FaceRecording(times - times[0], Channels(shapes, weights[kept]), head[kept])


def _timecode(time: float) -> str:
    seconds, thousandths = divmod(round(time * _TIMECODE_RATES[0] * 1000), _TIMECODE_RATES[0] * 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{thousandths / 1000:06.3f}"


def _table(path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """The columns' names in lower case, and each row that is not empty, by its line's number."""
    lines = read_text(path, _LARGEST_FILE).splitlines()
    titles = next((count for count, line in enumerate(lines[:_TITLE_LINES]) if "timecode" in line.lower()), None)
    if titles is None:
        raise FootfallError(f"{path}: it is not in Live Link Face's layout, as it has no column named Timecode")
    reader = csv.reader(lines[titles:], delimiter=max(_DELIMITERS, key=lines[titles].count), skipinitialspace=True)
    try:
        header = [name.strip().lower() for name in next(reader)]
        rows = {line: row for line, row in enumerate(reader, titles + 2) if "".join(row).strip()}
    except csv.Error as error:
        raise FootfallError(f"{path}: line {titles + reader.line_num} is not CSV ({error})") from error
    if "timecode" not in header:
        raise FootfallError(f"{path}: it is not in Live Link Face's layout, as it has no column named Timecode")
    while not header[-1]:
        header.pop()
    # While the app sees no face, its rows end after the timecode and a count of 0.
    rows = {line: row for line, row in rows.items() if "".join(row[1:]).strip() != "0"}
    for line, row in rows.items():
        if len(row) < len(header) or "".join(row[len(header) :]).strip():
            raise FootfallError(f"{path}: line {line} has {len(row)} cells, and the header has {len(header)}")
    return header, rows


def _number(cell: str, path: Path, line: int, column: str) -> float:
    try:
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = nan
    if abs(value) <= _LARGEST_VALUE:
        return value
    place = f"{path}: line {line}, {column}"
    if isfinite(value):
        raise FootfallError(f"{place}: {cell[:30]} is far out of range; was the decimal point lost in a spreadsheet?")
    raise FootfallError(f"{place}: {cell[:30]!r} is not a number")


def _times(timecodes: dict[int, str], path: Path) -> np.ndarray:
    """Seconds (rows,), from the timecodes by their lines' numbers."""
    fields = []
    for line, timecode in timecodes.items():
        if not (match := _TIMECODE.fullmatch(timecode.strip())):
            raise FootfallError(f"{path}: line {line}: {timecode[:30]!r} is not a timecode such as 13:05:20:31.500")
        fields.append([float(field.replace(",", ".")) for field in match.groups()])
    hours, minutes, seconds, frames = np.transpose(fields)
    whole = np.unwrap(3600 * hours + 60 * minutes + seconds, period=_DAY)
    if np.ptp(whole) > 3600 * _LONGEST_HOURS:
        raise FootfallError(f"{path}: its timecodes span more than the limit of {_LONGEST_HOURS} hours")
    rates = [rate for rate in _TIMECODE_RATES if rate > frames.max()]
    if not rates:
        raise FootfallError(f"{path}: its timecodes count more than {max(_TIMECODE_RATES)} frames a second")
    return whole + frames / min(rates, key=lambda rate: _unevenness(rate * whole + frames))


def _unevenness(frames: np.ndarray) -> float:
    """The file does not name its timecodes' rate. With a wrong one, the rows jump at each new second."""
    steps = np.diff(np.sort(frames))
    return round(float(abs(steps - np.median(steps)).sum()), 3) if len(steps) else 0
