"""Running programs as their users do: as whole processes."""

import statistics
import subprocess
import sys
import time
import venv
from pathlib import Path

from footfall.core.base.errors import FootfallError
from footfall.core.base.folders import cache_folder

FOOTFALL = [sys.executable, "-m", "footfall.core"]
PEERS = Path(__file__).with_name("peers")
PEER_REQUIREMENT = "mediapipe==0.10.21"


def timed(*words: object) -> float:
    """Run a command, and give the seconds that it took. If it fails, its last line of errors is ours."""
    start = time.perf_counter()
    try:
        done = subprocess.run([str(word) for word in words], capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise FootfallError(f"{words[0]}: cannot be run ({error.strerror})") from error
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise FootfallError(f"{Path(str(words[0])).name} ended with status {done.returncode}: {last_line}")
    return time.perf_counter() - start


def median_seconds(commands: dict[str, list], rounds: int) -> dict[str, float]:
    """The commands take turns, so that a busy moment slows them alike."""
    seconds = [{name: timed(*words) for name, words in commands.items()} for _ in range(rounds)]
    return {name: statistics.median(one[name] for one in seconds) for name in commands}


def loop_video(source: Path, seconds: float, height: int, output: Path) -> None:
    """Play it over and over, at this height in pixels."""
    looped = ["-stream_loop", -1, "-i", source, "-t", seconds]
    timed("ffmpeg", "-v", "error", "-y", *looped, "-vf", f"scale=-2:{height}", "-preset", "veryfast", output)


def peer_python() -> Path:
    """The interpreter of the peers' own environment, which is made on first use."""
    folder = cache_folder() / PEER_REQUIREMENT.replace("==", "-")
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (folder / "complete").exists():
        print(f"installing {PEER_REQUIREMENT} into {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True, clear=True)
        timed(python, "-I", "-m", "pip", "install", PEER_REQUIREMENT)
        (folder / "complete").touch()
    return python
