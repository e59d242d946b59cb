"""The peer for faces: Google's Face Landmarker.

    PEER_PYTHON mediapipe_face.py MODEL VIDEO OUT

MODEL is Google's face_landmarker.task. It runs in the peers' environment, and writes OUT.csv and OUT.npy.
A frame without a face repeats the one before.
"""

import csv
import sys

import cv2
import mediapipe as mp
import numpy as np


def detect(model: str, video: str) -> tuple[list[dict[str, float]], list[np.ndarray]]:
    """For each frame, the shapes under Live Link Face's names, and the head's rotation (3, 3)."""
    options = mp.tasks.vision.FaceLandmarkerOptions(
        mp.tasks.BaseOptions(model_asset_path=model),
        mp.tasks.vision.RunningMode.VIDEO,
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    footage = cv2.VideoCapture(video)
    rows: list[dict[str, float]] = []
    heads = []
    shapes: dict[str, float] = {}
    head = np.eye(3)
    with mp.tasks.vision.FaceLandmarker.create_from_options(options) as landmarker:
        while (picture := footage.read()[1]) is not None:
            image = mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            found = landmarker.detect_for_video(image, round(1000 * len(rows) / footage.get(cv2.CAP_PROP_FPS)))
            if found.face_blendshapes:
                _neutral, *others = found.face_blendshapes[0]
                shapes = {shape.category_name[0].upper() + shape.category_name[1:]: shape.score for shape in others}
                head = found.facial_transformation_matrixes[0][:3, :3]
            rows.append(shapes)
            heads.append(head)
    return rows, heads


def main(model: str, video: str, output: str) -> None:
    rows, heads = detect(model, video)
    with open(f"{output}.csv", "w", newline="") as file:
        table = csv.DictWriter(file, [*rows[-1], "TongueOut"], restval=0)
        table.writeheader()
        table.writerows(rows)
    np.save(f"{output}.npy", heads)


if __name__ == "__main__":
    main(*sys.argv[1:])
