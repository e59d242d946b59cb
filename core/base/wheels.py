"""Taking data files out of a published wheel, without installing it. Needs only pip."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import FootfallError


@contextmanager
def downloaded_wheel(requirement: str, sha256: str) -> Iterator[zipfile.ZipFile]:
    """The same wheel on every system: the one for Python 3.11 on Linux."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--retries", "2"]
        command += ["--python-version", "3.11", "--platform", "manylinux_2_28_x86_64", "--dest", folder, requirement]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode:
            reason = result.stderr.strip().rpartition("\n")[2]
            raise FootfallError(f"pip could not download {requirement} ({reason})")
        wheel = next(Path(folder).glob("*.whl"))
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != sha256:
            raise FootfallError(f"{wheel.name} does not have the expected SHA-256")
        with zipfile.ZipFile(wheel) as archive:
            yield archive
