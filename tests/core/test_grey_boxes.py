"""A part of a picture in grey, against that part of the whole picture in grey."""

from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from footfall.core.footage import Picture
from footfall.core.model.clip import Clip


@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuvj420p", "yuv422p10le", "nv12", "rgb24"])
@pytest.mark.parametrize(("quarter_turns", "flipped"), [(0, False), (1, False), (2, True), (3, True)])
def test_a_box_is_that_part_of_the_grey_picture(pixel_format, quarter_turns, flipped):
    noise = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    frame = av.VideoFrame.from_ndarray(cv2.resize(noise, (64, 48)), "rgb24").reformat(format=pixel_format)
    size = (48, 64) if quarter_turns % 2 else (64, 48)
    picture = Picture(0, frame, Clip(Path(), *size, fps=1, frame_count=1, quarter_turns=quarter_turns, flipped=flipped))
    rows, columns = np.s_[5:40, 11:30]
    assert cv2.absdiff(picture.grey_box(rows, columns), picture.grey()[rows, columns]).max() <= 1
