"""Writing rendered pictures as a video."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from footfall.core.base.files import replacing


def encode(pictures: Iterable[np.ndarray], fps: int, video: Path, crf: int, preset: str = "fast") -> None:
    """Grey or RGB bytes (height, width[, 3]) as H.264, with x264's constant rate factor and preset."""
    with replacing(video) as scratch, av.open(str(scratch), "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, options={"crf": str(crf), "preset": preset})
        for index, picture in enumerate(pictures):
            if index == 0:
                stream.height, stream.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "rgb24" if picture.ndim == 3 else "gray")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
