"""What a batch has written into its folder, and for which clip. It replaces nothing else."""

import json
import logging
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import FootfallError
from ...base.files import refusing_os_errors, write_bytes
from ...base.privacy import digest, fingerprint

RECORDS = ".footfall"  # the folder, in the output's, of all that a batch keeps for itself

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ledger:
    """It has an entry for each output: whose it is, and a digest of its contents, so that later edits show."""

    folder: Path  # the batch's output
    identities: tuple[str, ...]  # of the owner; an entry that shares one of them is theirs

    @classmethod
    def of_clip(cls, folder: Path, footage: Path) -> "Ledger":
        """A clip stays the same one if it is changed in its place, or moved without a change."""
        place = json_digest(str(footage.resolve()))
        if not (contents := fingerprint(footage)):
            return cls(folder, (place,))
        return cls(folder, (place, json_digest([contents, footage.stat().st_mtime_ns])))

    @classmethod
    def of_reports(cls, folder: Path) -> "Ledger":
        return cls(folder, ("report",))

    def check(self, path: Path) -> None:
        """Refuse a file that is there, unless it is as it was written for this owner."""
        if path.exists() and (objection := self._objection(path)):
            raise FootfallError(f"{path}: {objection}; move it away, or choose another folder")

    def wrote(self, path: Path) -> bool:
        """Whether a file that is there was written for this owner, even if it has been edited since."""
        return bool(set(self._read_entry(path)[0]) & set(self.identities))

    def write(self, path: Path, data: bytes) -> None:
        self.check(path)
        self.enter(path, data)
        write_bytes(path, data)

    def enter(self, path: Path, data: bytes) -> None:
        """Before it is written. Until then the old contents are there, so they count too if the process is killed."""
        with refusing_os_errors(path):
            contents = [digest(data), digest(path.read_bytes())] if path.exists() else [digest(data)]
            self._entry(path).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(self._entry(path), json.dumps({"owner": self.identities, "contents": contents}).encode())

    def _objection(self, path: Path) -> str | None:
        owner, contents = self._read_entry(path)
        if not owner:
            return "it is there already, and the batch has no record of writing it for this clip"
        if not self.wrote(path):
            return "it was written for another clip of the same name"
        with refusing_os_errors(path):
            unchanged = digest(path.read_bytes()) in contents
        return None if unchanged else "it has been changed since the batch wrote it"

    def _read_entry(self, path: Path) -> tuple[list[str], list[str]]:
        """The owner's identities, and the digests of the contents."""
        try:
            entry = json.loads(self._entry(path).read_bytes())
            return list(map(str, entry["owner"])), list(entry["contents"])
        except (OSError, ValueError, TypeError, KeyError) as error:
            _log.debug("%s is not in the ledger: %r", path, error)
            return [], []

    def _entry(self, path: Path) -> Path:
        name = unicodedata.normalize("NFC", path.relative_to(self.folder).as_posix())
        return self.folder / RECORDS / "written" / f"{json_digest(name)}.json"


def json_digest(value: object) -> str:
    return digest(json.dumps(value).encode())
