"""What footage does to landmarks beyond the network's usual errors."""

from dataclasses import replace

import numpy as np

from footfall.core.base.geometry import UP, looking, unit
from footfall.core.base.signals import curve_through, fill_gaps, interpolate
from footfall.core.model.network_specs import LANDMARKS

from .performance import wander
from .recordings import OTHER_SIDE, Recording

_MOST_BIAS = 0.008  # body heights by which a person's landmarks lie beside anybody else's
_SWAP_CHANCE = 0.2  # of one more swap of sides
_WHOLE_SWAP_CHANCE = 0.3  # that it takes more than the legs
_LONGEST_SWAP = 14  # frames
_EDGE_CHANCE = 0.1
_GAP_CHANCE = 0.15
_LONGEST_GAP = 40  # frames
_READ_STEPS = {1: 0.3, 1.2: 0.06, 1.5: 0.1, 2: 0.4, 2.4: 0.05, 3: 0.09}  # frames between readings, and their chances
_WAIST_EDGE = -0.12, 0.14  # body heights over the hips
_GUESS_ERROR = 0.25  # of a landmark's distance beyond the picture's edge
_LEGS = np.arange(len(LANDMARKS)) >= LANDMARKS.index("LeftLeg")


def spoiled(clip: Recording, rng: np.random.Generator) -> Recording:
    """With a person's own bias, and by chance swapped sides, the picture's edge, a low frame rate or a gap."""
    clip = _biased(clip, rng)
    while rng.random() < _SWAP_CHANCE:
        clip = _swapped(clip, rng)
    if rng.random() < _EDGE_CHANCE:
        right, down, _ = looking(clip.rays.mean((0, 1)))
        outward = [down, down, down, -down, right, -right][rng.integers(6)]
        clip = _cropped(clip, outward, np.quantile(clip.rays @ outward, rng.uniform(0.55, 0.97)), rng)
    clip = _read_every(rng.choice(list(_READ_STEPS), p=list(_READ_STEPS.values())), clip, rng)
    if rng.random() < _GAP_CHANCE:
        gap = _stretch(clip, _LONGEST_GAP, rng)
        clip = replace(clip, rays=fill_gaps(np.arange(len(gap)), clip.rays, ~gap), shown=clip.shown * ~gap[:, None])
    return replace(clip, rays=unit(clip.rays))


def from_the_waist_up(clip: Recording, rng: np.random.Generator) -> Recording:
    waist = clip.performance.points[:, 0].mean(0) + rng.uniform(*_WAIST_EDGE) * UP
    _, down, _ = looking(waist - clip.camera[0])
    return _cropped(clip, down, 0, rng)


def _biased(clip: Recording, rng: np.random.Generator) -> Recording:
    distance = np.linalg.norm(clip.performance.points[:, :1] - clip.camera[:, None], axis=-1, keepdims=True)
    bias = rng.uniform(0, _MOST_BIAS) * rng.normal(size=(len(LANDMARKS), 3))
    cue_scales = [1, rng.uniform(0.9, 1.15), rng.uniform(0.7, 1.3)]
    depth_bias = rng.normal(size=(len(LANDMARKS), 1)) * [0, 0, 0.04]
    return replace(clip, rays=clip.rays + bias / distance, cues=clip.cues * cue_scales + depth_bias)


def _stretch(clip: Recording, longest: int, rng: np.random.Generator) -> np.ndarray:
    """(frames,) flags. Most stretches are short."""
    frames = np.arange(len(clip.rays))
    return abs(frames - rng.choice(frames)) <= longest / 2 * rng.random() ** 2


def _swapped(clip: Recording, rng: np.random.Generator) -> Recording:
    landmarks = _LEGS | (rng.random() < _WHOLE_SWAP_CHANCE)
    swapped = np.outer(_stretch(clip, _LONGEST_SWAP, rng), landmarks)[..., None]
    rays, cues = (np.where(swapped, values[:, OTHER_SIDE], values) for values in (clip.rays, clip.cues))
    return replace(clip, rays=rays, cues=cues)


def _cropped(clip: Recording, outward: np.ndarray, edge: float, rng: np.random.Generator) -> Recording:
    """The network only guesses at landmarks whose rays go further along `outward` (3,), and draws them in."""
    beyond = (clip.rays @ outward - edge).clip(0)[..., None]
    guesses = _GUESS_ERROR * rng.random() * wander(rng, len(beyond), (len(LANDMARKS), 3), 15)
    rays = clip.rays + beyond * (guesses - rng.uniform(0, 0.6) * outward)
    return replace(clip, rays=rays, shown=clip.shown * (beyond[..., 0] == 0))


def _read_every(step: float, clip: Recording, rng: np.random.Generator) -> Recording:
    if step == 1:
        return clip
    frames = np.arange(len(clip.rays))
    kept = np.arange(rng.integers(2), len(frames), step)
    if step >= 1.5:  # whole frames are skipped; a smaller step is footage at 24 or 25 fps
        kept = kept.round()
    rays, cues = (curve_through(frames, kept, interpolate(kept, frames, values)) for values in (clip.rays, clip.cues))
    return replace(clip, rays=rays, cues=cues)
