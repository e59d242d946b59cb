"""What a capture tells the batch that started it."""

import base64
import json
from pathlib import Path

import cv2
import numpy as np

from ...base.files import replacing
from ...formats.preview import preview_pictures
from ...model.take import Take

_THUMBNAIL_HEIGHT = 135


def write_summary(takes: list[Take], written: list[Path], path: Path) -> None:
    take, confidence = takes[0], np.concatenate([one.motion.confidence.mean(1) for one in takes])
    frame = int(np.quantile(np.flatnonzero(take.motion.confidence.any(1)), 0.3, method="nearest")) + 1
    picture = next(preview_pictures(takes, (frame, frame)))[..., ::-1]
    shrink = _THUMBNAIL_HEIGHT / len(picture)
    jpeg = cv2.imencode(".jpg", cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA))[1]
    summary = {
        "people": max(len(take.observations.people), 1),
        "names": ", ".join(one.observations.name for one in takes if one.observations.name),
        "frames": take.clip.frame_count,
        "engine": " and ".join(engine for engine, stretches in take.engines().items() if stretches),
        "confidence": round(float(confidence[confidence > 0].mean()), 2),
        "remarks": "; ".join(remark for one in takes for remark in one.remarks()),
        "outputs": [file.name for file in written],
        "thumbnail": base64.b64encode(jpeg).decode(),
    }
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(summary))
