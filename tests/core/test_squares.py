"""Squares that are cut from a frame's own planes are those of the whole converted picture."""

from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, strategies

from footfall.core.footage import Picture
from footfall.core.footage import picture as picture_module
from footfall.core.model.clip import Clip
from footfall.core.networks.crops import cut_square
from support import generators

FORMATS = ["yuv420p", "yuvj422p", "yuv410p", "yuv444p10le", "yuv420p10le", "gbrp", "gray", "rgb24", "bgra"]
FORMATS += ["rgb48be", "nv12", "gbrpf32le"]  # these are converted whole
WIDTH, HEIGHT = 400, 240
SIDE = 32


def smooth_picture(rng, pixel_format="yuv420p", quarter_turns=0, flipped=False, stretch=1):
    rgb = cv2.resize(rng.integers(30, 226, (4, 6, 3), np.uint8), (WIDTH, HEIGHT))
    frame = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(format=pixel_format)
    size = (round(stretch * WIDTH), HEIGHT)[:: -1 if quarter_turns % 2 else 1]
    return Picture(0, frame, Clip(Path("a"), *size, 30, 1, quarter_turns, stretch, flipped=flipped))


def from_whole(rgb, to_picture, border):
    sampling = np.c_[to_picture[:, :2], to_picture @ [0.5, 0.5, 1]]
    return cv2.warpAffine(rgb, sampling, (SIDE, SIDE), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border)


@pytest.mark.parametrize("pixel_format", FORMATS)
@given(generators, strategies.integers(0, 3), strategies.booleans(), strategies.sampled_from([1, 1.5]))
def test_any_square_of_any_turned_frame(pixel_format, rng, quarter_turns, flipped, stretch):
    picture = smooth_picture(rng, pixel_format, quarter_turns, flipped, stretch)
    square, to_picture = cut_square(picture, rng.uniform(0, picture.size), rng.uniform(-110, 110, 2), SIDE)
    assert abs(square.astype(int) - from_whole(picture.rgb(), to_picture, cv2.BORDER_REPLICATE)).mean() < 4


@pytest.mark.parametrize("scale", [0.5, 3, 6, 30])
def test_an_edge_lies_where_the_map_says_at_any_scale(scale):
    rgb = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    rgb[:, 200:] = 255
    square, _ = cut_square(Picture.from_rgb(rgb), np.array([199.5, 120]), np.array([0, -scale * SIDE]), SIDE)
    assert abs(square.mean() - 127.5) < 1


@given(generators, strategies.integers(0, 3), strategies.booleans(), strategies.sampled_from([0, 90, 180, 270]))
def test_a_mirrored_picture_has_left_and_right_exchanged(rng, quarter_turns, flipped, degrees):
    picture = smooth_picture(rng, "gbrp", quarter_turns, flipped)
    picture = replace(picture, clip=picture.clip.rotated(degrees))
    np.testing.assert_array_equal(picture.mirrored().rgb(), picture.rgb()[:, ::-1])


def test_only_the_square_is_converted_and_it_can_be_black_outside(monkeypatch):
    sizes = []
    convert = picture_module._converted

    def counted(frame, *how):
        sizes.append(frame.width)
        return convert(frame, *how)

    monkeypatch.setattr(picture_module, "_converted", counted)
    picture = smooth_picture(np.random.default_rng(0))
    square, _ = cut_square(picture, np.array([0, 120]), np.array([0, -100]), SIDE, black_outside=True)
    assert sizes == [SIDE] and square[:, :12].max() < 3 and square[:, 20:].min() > 20
