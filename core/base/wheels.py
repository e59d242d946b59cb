"""Taking data files out of a published wheel, without installing it. pip does the download."""

import hashlib
import logging
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import FootfallError

logger = logging.getLogger(__name__)

# Every system takes the wheel for Python 3.11 on Linux, so that one checksum fits all.
_SAME_WHEEL = ["--no-deps", "--only-binary=:all:", "--python-version=3.11", "--platform=manylinux_2_28_x86_64"]
_RETRIES = 2


@contextmanager
def downloaded_wheel(requirement: str, sha256: str) -> Iterator[zipfile.ZipFile]:
    """The open wheel, which is deleted after the block. Refuses one with another checksum."""
    with tempfile.TemporaryDirectory(prefix="footfall-") as folder:
        options = [*_SAME_WHEEL, f"--retries={_RETRIES}", f"--dest={folder}"]
        command = [sys.executable, "-m", "pip", "download", *options, requirement]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        logger.debug("pip said: %s%s", result.stdout, result.stderr)
        if result.returncode:
            last_line = result.stderr.strip().rpartition("\n")[2]
            raise FootfallError(f"pip could not download {requirement} ({last_line})")
        wheel = next(Path(folder).glob("*.whl"))
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != sha256:
            raise FootfallError(f"{wheel.name} does not have the expected SHA-256")
        with zipfile.ZipFile(wheel) as archive:
            yield archive
