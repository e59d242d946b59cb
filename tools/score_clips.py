"""Capture the clips of `render_clips.py --validation` through their cameras, and measure what joint positions hide.

python tools/score_clips.py FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import unit
from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.humanoid import BONES
from footfall.core.model.motion import WEAK
from footfall.core.model.skeleton import split_side
from footfall.core.settings import Settings


def errors(video: Path) -> dict[str, np.ndarray]:
    """Each is (frames, bones) or (frames, contacts)."""
    truth = np.load(video.with_suffix(".truth.npz"))
    motion = capture(video, read_camera(video.with_suffix(".camera.json")), Settings(float(truth["height"]))).motion
    miss = (motion.points() - truth["joints"])[:, : len(BONES)]
    turn = Rotation.from_matrix(motion.world_rotations().swapaxes(-1, -2) @ truth["rotations"].astype(float))
    return {
        "millimetres": 1000 * np.linalg.norm(miss - miss[:, :1], axis=-1),
        "degrees": np.degrees(turn.magnitude()),
        "twist": abs((turn.as_rotvec(degrees=True) * unit(motion.skeleton.tails)).sum(-1)),
        "confidence": motion.confidence,
        "contacts": (motion.contacts == truth["contacts"])[:, :4],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    clips = [errors(video) for video in sorted(parser.parse_args().folder.glob("*.mp4"))]
    found = {name: np.concatenate([clip[name] for clip in clips]) for name in clips[0]}
    for part in dict.fromkeys(split_side(bone)[1] for bone in BONES):
        bones = [index for index, bone in enumerate(BONES) if split_side(bone)[1] == part]
        print(
            f"{part:9}",
            *(f"{name} {found[name][:, bones].mean():4.0f} " for name in ("millimetres", "degrees", "twist")),
        )
    print(f"foot contacts right: {found['contacts'].mean():.0%}")
    for low, high in ((0, WEAK), (WEAK, 0.75), (0.75, 0.9), (0.9, 1)):
        within = (found["confidence"][:, 1:] >= low) & (found["confidence"][:, 1:] < high)
        error = found["millimetres"][:, 1:][within].mean()
        print(f"confidence {low}-{high}: {within.mean():.0%} of joints, {error:.0f} mm")


if __name__ == "__main__":
    main()
