"""Capture the clips of `render_clips.py --validation` through their cameras, and measure what joint positions hide.

python tools/score_clips.py FOLDER
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from command_line import parser_for, run
from footfall.core.base.errors import FootfallError
from footfall.core.base.geometry import unit
from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.humanoid import BONES, CONTACTS
from footfall.core.model.motion import WEAK
from footfall.core.model.skeleton import split_side
from footfall.core.settings import Settings
from studio.grounding import SOLES

_CONFIDENCE_BANDS = 0, WEAK, 0.75, 0.9, 1


def errors(video: Path) -> dict[str, np.ndarray]:
    """Each is (frames, BONES), apart from `contacts`, which is whether each (frames, soles) is right."""
    truth = np.load(video.with_suffix(".truth.npz"))
    camera = read_camera(video.with_suffix(".camera.json"))
    motion = capture(video, camera, Settings(height=float(truth["height"]))).motion
    miss = motion.points()[:, : len(BONES)] - truth["joints"][:, : len(BONES)]
    difference = Rotation.from_matrix(motion.world_rotations().swapaxes(-1, -2) @ truth["rotations"].astype(float))
    soles = [motion.contact_names.index(name) for name in CONTACTS[SOLES]]
    return {
        "millimetres": 1000 * np.linalg.norm(miss - miss[:, :1], axis=-1),
        "degrees": np.degrees(difference.magnitude()),
        "twist": abs((difference.as_rotvec(degrees=True) * unit(motion.skeleton.tails)).sum(-1)),
        "confidence": motion.confidence,
        "contacts": motion.contacts[:, soles] == truth["contacts"][:, SOLES],
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    clips = [errors(video) for video in sorted(folder.glob("*.mp4"))]
    if not clips:
        raise FootfallError(f"{folder}: it holds no clips")
    found = {name: np.concatenate([clip[name] for clip in clips]) for name in clips[0]}

    parts = np.array([split_side(bone)[1] for bone in BONES])
    for part in dict.fromkeys(parts):
        means = (f"{name} {found[name][:, parts == part].mean():4.0f}" for name in ("millimetres", "degrees", "twist"))
        print(f"{part:9}", *means, sep="  ")
    print(f"foot contacts right: {found['contacts'].mean():.0%}")

    # Without the root, from which the errors are measured.
    confidence = found["confidence"][:, 1:]
    millimetres = found["millimetres"][:, 1:]
    for low, high in pairwise(_CONFIDENCE_BANDS):
        within = (confidence >= low) & (confidence < high)
        if within.any():
            print(f"confidence {low}-{high}: {within.mean():.0%} of joints, {millimetres[within].mean():.0f} mm")


if __name__ == "__main__":
    run(main)
