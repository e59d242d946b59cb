"""Measure the motion engine on clips of walks and jogs that have a camera and true joints.

python tools/score_gaits.py VIDEO...
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import find_peaks

from footfall.core.base.geometry import unit
from footfall.core.base.signals import change, smooth
from footfall.core.footage import open_clip, pictures
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.gait_model_file import read_gaits
from footfall.core.model.evidence import RATE
from footfall.core.model.humanoid import LIMB_JOINTS
from footfall.core.motion_engine.course import find_course
from footfall.core.motion_engine.engine import find_passages
from footfall.core.motion_engine.scene import Course, sight_of
from footfall.core.motion_engine.volumes import search_volumes
from footfall.core.tracking.optical_flow import track_features


def pose_mm(course: Course, own: np.ndarray, truth: np.ndarray) -> float:
    joints = course.in_the_world(own)[:, course.model.figure.indices(LIMB_JOINTS)]
    ours, true = (points - points[:, :2].mean(1, keepdims=True) for points in (joints, truth))
    scale = np.linalg.norm(true, axis=-1).sum() / np.linalg.norm(ours, axis=-1).sum()
    return 1000 * float(np.linalg.norm(scale * ours - true, axis=-1).mean())


def phase_misses(phases: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """As points on the unit circle. The left heel strikes when its ankle is furthest ahead of the hips."""
    hips = truth[:, :2].mean(1)
    reach = ((truth[:, LIMB_JOINTS.index("LeftFoot")] - hips) * unit(smooth(change(hips), 6) * [1, 1, 0])).sum(1)
    strikes = find_peaks(reach, height=0, prominence=0.15, distance=15)[0]
    between = np.arange(strikes[0], strikes[-1]) if len(strikes) > 1 else np.zeros(0, int)
    return np.exp(2j * np.pi * (phases[between] - np.interp(between, np.r_[strikes, 1e9], np.arange(len(strikes) + 1))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("videos", type=Path, nargs="+")
    models, rows, misses = read_gaits(), [], defaultdict(list)
    for video in parser.parse_args().videos:
        clip, data = open_clip(video), np.load(video.with_suffix(".truth.npz"))
        passage = max(find_passages(track_features(pictures(clip)), models), key=lambda passage: len(passage.ends))
        camera, size = read_camera(video.with_suffix(".camera.json")), float(data["height"])
        sight = sight_of(passage.features, passage.ends, camera, clip.fps, size, passage.aspect)
        fitted = find_course(sight, models, floor_known=True, steady=True)
        frames = np.rint((passage.features.times[0, 0] + np.arange(len(fitted.phases)) / RATE) * clip.fps).astype(int)
        truth = data["joints"][frames][:, [list(data["names"]).index(name) for name in LIMB_JOINTS]]
        mean = replace(fitted, style=0 * fitted.style, swings=np.ones(len(frames)))
        errors = [pose_mm(course, course.own_joints(), truth) for course in (mean, fitted)]
        errors += [pose_mm(*search_volumes(sight, course), truth) for course in (mean, fitted)]
        right_foot = errors[1] < pose_mm(fitted, fitted.own_joints(fitted.phases + 0.5), truth)
        rows.append([*errors, 100 * right_foot, 100 * (fitted.model.name in video.stem)])
        misses[fitted.model.name].append(phase_misses(fitted.phases, truth))
    names = "mean pose, mm", "fitted style", "volumes alone", "both", "leading foot, %", "walk or jog, %"
    print(*(f"{name}: {value:.1f}" for name, value in zip(names, np.mean(rows, 0))), sep="\n")
    for name, parts in misses.items():
        turns = np.concatenate(parts)
        print(f"phase error of the {name}: {np.mean(abs(np.angle(turns / turns.mean()))) / (2 * np.pi):.1%}")


if __name__ == "__main__":
    main()
