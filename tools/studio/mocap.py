"""The trials of a mocap folder on Footfall's skeleton: in true posture, levelled, and with known contacts."""

import hashlib
import logging
import zlib
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.errors import FootfallError
from footfall.core.base.folders import cache_folder
from footfall.core.base.signals import without_sign_jumps
from footfall.core.model.humanoid import DEFAULT_HEIGHT
from footfall.core.model.skeleton import Skeleton

from .grounding import grounded
from .posture import stand_upright, straighten_knees
from .reference import reference_skeleton
from .sources import RawTrial, raw_trials, source_files
from .trials import FPS, Trial, leg_length, read_trials, write_trials

_CONVERSION_CODE = "mocap", "sources", "retargeting", "posture", "grounding", "reference", "trials"
_log = logging.getLogger(__name__)


def load_trials(folder: Path) -> list[Trial]:
    """All but the reserved subjects', by name. The first call for a folder converts them, which takes minutes."""
    cache = cache_folder() / "trials" / f"{_fingerprint(folder)}.npz"
    if not cache.exists():
        _log.info("converting the trials in %s into %s", folder, cache)
        skeleton = reference_skeleton().scaled(DEFAULT_HEIGHT)
        trials = {raw.name: _converted(raw, skeleton) for raw in raw_trials(folder) if len(raw.animation.heads) >= FPS}
        if not trials:
            raise FootfallError(f"{folder}: it holds no trials of CMU or ACCAD; docs/training.md says how to get them")
        cache.parent.mkdir(parents=True, exist_ok=True)
        write_trials([trials[name] for name in sorted(trials)], cache)
    return read_trials(cache)


def trials_by_name(folder: Path) -> dict[str, Trial]:
    return {trial.name: trial for trial in load_trials(folder)}


def _fingerprint(folder: Path) -> str:
    """It changes with the folder's files, and with the code that converts them."""
    digest = hashlib.sha256()
    for path in source_files(folder.resolve()):
        status = path.stat()
        digest.update(repr((str(path), status.st_size, status.st_mtime_ns)).encode())
    for module in _CONVERSION_CODE:
        digest.update(Path(__file__).with_stem(module).read_bytes())
    return digest.hexdigest()[:16]


def _converted(raw: RawTrial, skeleton: Skeleton) -> Trial:
    rng = np.random.default_rng(zlib.crc32(raw.name.encode()))
    root, world = raw.retarget(raw.animation, skeleton)
    straighten_knees(world, rng)
    stand_upright(root, world, skeleton, rng)
    root, world, contacts = grounded(root, world, skeleton)
    local = Rotation.from_matrix(skeleton.to_local(world), assume_valid=True).as_quat()
    return Trial(
        raw.name,
        root=(root / leg_length(skeleton)).astype("f4"),
        rotations=without_sign_jumps(local).astype("f4"),
        contacts=contacts.astype("f4"),
        well_timed=raw.well_timed,
        description=raw.description,
    )
