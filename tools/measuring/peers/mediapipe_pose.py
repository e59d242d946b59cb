"""The peer for bodies: MediaPipe Pose as other Blender add-ons use it, helped with the camera and the body's height.

    PEER_PYTHON mediapipe_pose.py VIDEO CAMERA HEIGHT OUT

It runs in the peers' environment, which has no Footfall, and writes OUT.npz. CAMERA may be '-', for a level camera
with a 60 degree lens.
"""

import json
import sys
from pathlib import Path

import cv2
import mediapipe as mp
import numpy as np

LEFT_LANDMARKS = {"UpLeg": 23, "Leg": 25, "Foot": 27, "Arm": 11, "ForeArm": 13, "Hand": 15}  # the right ones follow
NAMES = [side + joint for joint in LEFT_LANDMARKS for side in ("Left", "Right")]
LANDMARKS = [left + side for left in LEFT_LANDMARKS.values() for side in (0, 1)]
ANKLE_TO_SHOULDER = 0.78  # body heights, along the body
FULL_MODEL = 1
GUESSED_LENS = 60  # degrees across the long side
GUESSED_CAMERA_HEIGHT = 1.4  # m


def detect(video: str) -> np.ndarray:
    """(frames, NAMES, 5): pixels, then metres from the hips. Frames without a person are interpolated."""
    footage = cv2.VideoCapture(video)
    rows = []
    with mp.solutions.pose.Pose(model_complexity=FULL_MODEL) as network:
        while (picture := footage.read()[1]) is not None:
            found = network.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            if not found.pose_landmarks:
                rows.append(np.full((len(NAMES), 5), np.nan))
                continue
            height, width = picture.shape[:2]
            pixels = [[point.x * width, point.y * height] for point in found.pose_landmarks.landmark]
            metres = [[point.x, point.y, point.z] for point in found.pose_world_landmarks.landmark]
            rows.append(np.hstack([pixels, metres])[LANDMARKS])
    table = np.reshape(rows, (len(rows), 5 * len(NAMES)))
    frames = np.flatnonzero(np.isfinite(table[:, 0]))
    if not frames.size:
        sys.exit(f"{video}: no person found")
    filled = [np.interp(np.arange(len(table)), frames, column[frames]) for column in table.T]
    return np.stack(filled, 1).reshape(-1, len(NAMES), 5)


def place(found: np.ndarray, camera: dict, height: float) -> np.ndarray:
    """Joints (frames, NAMES, 3) in the world.

    Each pose is turned to the ray that it was seen along, then slid to where it projects onto its pixels.
    """
    chain = [[NAMES.index(side + joint) for side in ("Left", "Right")] for joint in ("Foot", "Leg", "UpLeg", "Arm")]
    length = np.linalg.norm(np.diff(found[:, chain, 2:], axis=1), axis=-1).sum(1).mean()
    poses = found[..., 2:] * height * ANKLE_TO_SHOULDER / length

    pixels = found[..., :2].reshape(-1, 1, 2).copy()
    rays = cv2.undistortPoints(pixels, np.array(camera["K"]), np.array(camera["distortion"], float))
    for joints, image in zip(poses, rays.reshape(-1, len(NAMES), 2)):
        to_hips = np.append(image[:2].mean(0), 1)
        joints[:] = joints @ cv2.Rodrigues(np.cross([0, 0, 1], to_hips / np.linalg.norm(to_hips)))[0].T
        equations = np.c_[np.tile(np.eye(2), (len(NAMES), 1)), -image.ravel()]
        misses = image * joints[:, 2:] - joints[:, :2]
        joints += np.linalg.lstsq(equations, misses.ravel(), rcond=None)[0]
    return (poses - np.array(camera["t"])[:, None]) @ np.array(camera["R"])


def level_camera(video: str) -> dict:
    footage = cv2.VideoCapture(video)
    width = footage.get(cv2.CAP_PROP_FRAME_WIDTH)
    height = footage.get(cv2.CAP_PROP_FRAME_HEIGHT)
    focal = max(width, height) / 2 / np.tan(np.radians(GUESSED_LENS / 2))
    return {
        "K": [[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]],
        "distortion": [0] * 5,
        "R": [[[1, 0, 0], [0, 0, -1], [0, 1, 0]]],
        "t": [[0, GUESSED_CAMERA_HEIGHT, 0]],
    }


def main(video: str, camera_file: str, height: str, output: str) -> None:
    camera = level_camera(video) if camera_file == "-" else json.loads(Path(camera_file).read_text())
    np.savez(f"{output}.npz", names=NAMES, joints=place(detect(video), camera, float(height)))


if __name__ == "__main__":
    main(*sys.argv[1:])
