"""Invented colours and textures for cloth, floors and walls. A texture is RGB bytes (SIDE, SIDE, 3)."""

import cv2
import numpy as np

SIDE = 256


def colour(rng: np.random.Generator) -> np.ndarray:
    """RGB from 0 to 1, as often dull, dark or pale as it is vivid."""
    hue = rng.random(3)
    grey = rng.beta(0.9, 1.1)
    saturation = 1.2 * rng.random() ** 2
    return np.clip(grey + saturation * (hue - hue.mean()), 0.03, 0.97)


def clouds(rng: np.random.Generator, cells: int) -> np.ndarray:
    """(SIDE, SIDE, 1) smooth noise of about unit size."""
    return cv2.resize(rng.normal(size=(cells, cells)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)[..., None]


def fabric(rng: np.random.Generator) -> np.ndarray:
    """Plain, striped either way, checked or mottled, in two colours."""
    y, x = np.mgrid[:SIDE, :SIDE][..., None] // rng.integers(3, 20)
    patterns = [np.zeros_like(x), y % 2, x % 2, (x % 2 + y % 2) / 2, clouds(rng, rng.integers(6, 40)) > 0.5]
    share = patterns[rng.choice(len(patterns), p=[0.55, 0.13, 0.07, 0.08, 0.17])]
    cloth = colour(rng) * (1 - share) + colour(rng) * share
    return _bytes(cloth * (1 + rng.uniform(0.02, 0.12) * (clouds(rng, 20) + clouds(rng, 50))))


def surface(rng: np.random.Generator, clutter: int) -> np.ndarray:
    """A grainy surface with `clutter` boxes, discs and bars painted on it."""
    paint = np.tile(0.15 + 0.8 * colour(rng), (SIDE, SIDE, 1))
    for _ in range(clutter):
        corner = rng.integers(0, SIDE, 2)
        size = rng.integers(2, 45, 2)
        shade = colour(rng).tolist()
        shape = rng.integers(3)
        if shape == 0:
            cv2.rectangle(paint, corner.tolist(), (corner + size).tolist(), shade, -1)
        elif shape == 1:
            cv2.ellipse(paint, corner.tolist(), (size // 2).tolist(), rng.uniform(0, 180), 0, 360, shade, -1)
        else:
            cv2.line(paint, corner.tolist(), (corner + rng.integers(-90, 90, 2)).tolist(), shade, size[0] // 12 + 1)
    grain = sum(rng.uniform(0, 0.4) ** 2 * clouds(rng, cells) for cells in (5, 24, 70, 200))
    return _bytes(paint * (1 + grain))


def panels(rng: np.random.Generator, shade: tuple[float, float, float], count: int) -> np.ndarray:
    """A calm surface of `count` by `count` squares with seams between them."""
    y, x = np.mgrid[:SIDE, :SIDE] * count
    paint = rng.normal(1, 0.05, (count, count))[y // SIDE, x // SIDE]
    on_a_seam = np.minimum(y % SIDE, x % SIDE) < count
    paint[on_a_seam] *= 0.7
    return _bytes(paint[..., None] * shade * (1 + 0.02 * clouds(rng, 70)))


def blotches(rng: np.random.Generator) -> np.ndarray:
    """Grey camouflage."""
    return _bytes(np.tile(0.5 + 0.2 * (clouds(rng, 30) + clouds(rng, 64)), 3))


def _bytes(picture: np.ndarray) -> np.ndarray:
    return (255 * picture.clip(0, 1)).astype(np.uint8)
