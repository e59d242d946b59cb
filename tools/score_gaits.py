"""Measure the motion engine on clips of walks and jogs that have a camera and true joints.

python tools/score_gaits.py VIDEO...
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import find_peaks

from command_line import parser_for, run
from footfall.core.base.errors import FootfallError
from footfall.core.base.geometry import unit
from footfall.core.base.signals import change, smooth
from footfall.core.footage import open_clip, pictures
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.gait_model_file import read_gaits
from footfall.core.model.evidence import RATE
from footfall.core.model.gait_model import GaitModel
from footfall.core.model.humanoid import LIMB_JOINTS
from footfall.core.motion_engine.engine import find_passages
from footfall.core.motion_engine.hypotheses import best_fit
from footfall.core.motion_engine.scene import FeatureView, GaitFit, feature_view
from footfall.core.motion_engine.volumes import search_volumes
from footfall.core.tracking.optical_flow import track_features
from measuring.body import HIPS, limb_joints, pose_mm

_HEADING_SMOOTHING = 6  # samples
_LEAST_STEP = 0.15  # m
_SHORTEST_CYCLE = 15  # samples


def fit(video: Path, models: tuple[GaitModel, ...]) -> tuple[FeatureView, GaitFit, np.ndarray]:
    """The engine's fit to the clip's longest passage, and the true joints (samples, LIMB_JOINTS, 3) during it."""
    clip = open_clip(video)
    truth = np.load(video.with_suffix(".truth.npz"))
    camera = read_camera(video.with_suffix(".camera.json"))
    features = track_features(pictures(clip))
    passages = find_passages(features, models) if features else []
    if not passages:
        raise FootfallError(f"{video}: no walk or jog found")
    passage = max(passages, key=lambda passage: len(passage.ends))
    view = feature_view(passage.features, passage.ends, camera, clip.fps, float(truth["height"]), passage.aspect)
    gait_fit = best_fit(view, models, floor_known=True, steady=True)
    times = passage.features.times[0, 0] + np.arange(len(gait_fit.phases)) / RATE
    frames = np.rint(times * clip.fps).astype(int)
    return view, gait_fit, limb_joints(truth["names"].tolist(), truth["joints"][frames])


def pose_scores(view: FeatureView, fitted: GaitFit, truth: np.ndarray) -> dict[str, float]:
    """The pose error with each of the engine's two refinements, and whether it has the right foot in front."""

    def error(gait_fit: GaitFit, own_joints: np.ndarray) -> float:
        return pose_mm(gait_fit.in_the_world(own_joints)[:, gait_fit.model.figure.indices(LIMB_JOINTS)], truth)

    mean = replace(fitted, style=np.zeros_like(fitted.style), swings=np.ones(len(truth)))
    styled = error(fitted, fitted.own_joints())
    other_foot_first = error(fitted, fitted.own_joints(fitted.phases + 0.5))
    return {
        "mean pose, mm": error(mean, mean.own_joints()),
        "fitted style": styled,
        "volumes alone": error(*search_volumes(view, mean)),
        "both": error(*search_volumes(view, fitted)),
        "leading foot, %": 100 if styled < other_foot_first else 0,
    }


def phase_errors(phases: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """As points on the unit circle. The left heel strikes when its ankle is furthest ahead of the hips."""
    hips = truth[:, HIPS].mean(1)
    forward = unit(smooth(change(hips), _HEADING_SMOOTHING) * [1, 1, 0])
    ahead = ((truth[:, LIMB_JOINTS.index("LeftFoot")] - hips) * forward).sum(1)
    strikes = find_peaks(ahead, height=0, prominence=_LEAST_STEP, distance=_SHORTEST_CYCLE)[0]
    if len(strikes) < 2:
        return np.zeros(0, complex)
    between = np.arange(strikes[0], strikes[-1])
    true_phases = np.interp(between, strikes, np.arange(len(strikes)))
    return np.exp(2j * np.pi * (phases[between] - true_phases))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    videos = parser.parse_args().videos
    models = read_gaits()
    rows = []
    errors_by_gait = defaultdict(list)
    for video in videos:
        view, gait_fit, truth = fit(video, models)
        gait = gait_fit.model.name
        rows.append(pose_scores(view, gait_fit, truth) | {"walk or jog, %": 100 if gait in video.stem else 0})
        errors_by_gait[gait].append(phase_errors(gait_fit.phases, truth))
    for name in rows[0]:
        print(f"{name}: {np.mean([row[name] for row in rows]):.1f}")
    for gait, parts in errors_by_gait.items():
        errors = np.concatenate(parts)
        about_their_mean = np.angle(errors / errors.mean()) / (2 * np.pi)
        print(f"phase error of the {gait}: {abs(about_their_mean).mean():.1%}")


if __name__ == "__main__":
    run(main)
