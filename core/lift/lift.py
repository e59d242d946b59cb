"""From a track and a camera to evidence."""

from dataclasses import replace

import numpy as np

from ..base.geometry import from_axes, unit
from ..base.parallel import in_threads, windows
from ..base.signals import change, interpolate, resample, sigmoid, smooth
from ..model.camera import Camera
from ..model.cuts import shot_numbers
from ..model.evidence import RATE, Evidence, Rays, joined, stretches
from ..model.humanoid import BONES, CONTACTS, MIRROR, humanoid
from ..model.keypoints import LONGEST_GAP, Keypoints
from ..model.motion import Source
from ..model.network_specs import LANDMARKS
from ..model.skeleton import mirror_order
from .footfalls import with_fast_footfalls
from .inputs import FLIP, LiftInput, VirtualCamera, aim, features
from .network import DILATIONS, dense, forward
from .weights import lift_weights

_SHORTEST_STRETCH = 0.3  # seconds; a glimpse is more likely a mistake than a person
_CHUNK, _MARGIN = 1024, sum(DILATIONS) + 50  # samples; the margin also covers the smoothing before and after


def lift(track: Keypoints, camera: Camera, fps: float, *, level: bool, steady: bool, height: float = 1) -> Evidence:
    """`level`: the camera's world is upright. `steady`: its motion is known, in units in which `height` is given."""
    track = track.select(LANDMARKS)
    weights = lift_weights(track.spec.lift).arrays
    spans = stretches(track.times, LONGEST_GAP, track.cuts)
    lengths = [np.ptp(track.times[span]) for span in spans]
    kept = [span for span, length in zip(spans, lengths) if length >= min(_SHORTEST_STRETCH, max(lengths))]

    def sample_times(span: slice) -> np.ndarray:
        start, end = track.times[span][[0, -1]]
        at_a_cut = np.diff(shot_numbers(np.array([end, end + 1 / RATE]), track.cuts)).any()
        steps = np.floor((end - start) * RATE + 0.01) if at_a_cut else np.ceil((end - start) * RATE - 0.01)
        return start + np.arange(max(int(steps) + 1, 3)) / RATE

    def lifted(piece: tuple[slice, np.ndarray, slice, slice]) -> tuple[Evidence, np.ndarray]:
        span, times, window, bare = piece
        start, end = np.clip(times[window][[0, -1]] + [-2, 2], *track.times[span][[0, -1]])
        sight = _sight(track.during(start - 1e-6, end + 1e-6), camera, fps, times[window], level, steady, height)
        view, own = aim(sight), slice(bare.start - window.start, bare.stop - window.start)
        outputs = _mirror_averaged(weights, sight, view)
        return _in_the_world(times[window], sight, view, outputs)[own], outputs["offsets"][own]

    sampled_spans = [(span, sample_times(span)) for span in kept]
    parts = in_threads(
        lifted, [(span, times, *part) for span, times in sampled_spans for part in windows(len(times), _CHUNK, _MARGIN)]
    )
    skeleton = humanoid(np.median(np.concatenate([offsets for _, offsets in parts]), axis=0))
    cuts = track.cuts if max(lengths) >= _SHORTEST_STRETCH else ()  # a lone glimpse is drawn out, maybe past one
    return with_fast_footfalls(replace(joined([evidence for evidence, _ in parts]), skeleton=skeleton, cuts=cuts))


def _sight(
    track: Keypoints, camera: Camera, fps: float, at: np.ndarray, level: bool, steady: bool, height: float
) -> LiftInput:
    times, pixels = track.times, track.pixels
    cues = np.stack([track.visibility, track.sharpness, track.depth], -1)
    inside = ((pixels >= 0) & (pixels < [camera.width, camera.height])).all(-1)
    looked = np.r_[times, track.missed]
    by_time = looked.argsort()
    found = interpolate(at, looked[by_time], (by_time < len(times)).astype(float))
    return LiftInput(
        rays=unit(resample(at, times, camera.rays(pixels, times * fps))),
        cues=resample(at, times, cues),
        shown=(interpolate(at, times, inside.astype(float)) * found[:, None] > 0.5).astype(float),
        camera_velocity=RATE * change(camera.positions_at(at * fps)) / height,
        level=np.full(len(at), float(level)),
        steady=np.full(len(at), float(steady)),
    )


def _mirror_averaged(weights: dict[str, np.ndarray], sight: LiftInput, view: VirtualCamera) -> dict[str, np.ndarray]:
    """The network's answer, averaged with its answer to the mirror image."""
    mirrored = sight.mirrored()
    outputs = forward(weights, np.stack([features(sight, view), features(mirrored, aim(mirrored))], 1), dense, _context)
    other = {name: values[:, 1] for name, values in outputs.items()}
    for name in ("pose", "pose_sigma", "image", "image_sigma", "offsets"):
        other[name] = other[name][:, MIRROR]
    for name in ("pose", "image", "offsets", "velocity", "up"):
        other[name] = other[name] * FLIP[: other[name].shape[-1]]
    other["axes"] = other["axes"][:, MIRROR[: len(BONES)]] * [-FLIP, FLIP]
    other["contacts"] = other["contacts"][:, mirror_order(CONTACTS)]
    return {name: (values[:, 0].astype(float) + other[name]) / 2 for name, values in outputs.items()}


def _context(x: np.ndarray, dilation: int) -> np.ndarray:
    x = x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6)
    padded = np.pad(x, [(dilation, dilation), (0, 0), (0, 0)])
    return np.concatenate([padded[: len(x)], x, padded[2 * dilation :]], -1)


def _in_the_world(times: np.ndarray, sight: LiftInput, view: VirtualCamera, out: dict[str, np.ndarray]) -> Evidence:
    distance = np.exp(out["distance"]) / view.size
    # Axes come out short where the network is torn between rotations. There their neighbours in time decide.
    axes = out["axes"] @ view.turn[:, None]
    sureness = np.linalg.norm(np.cross(axes[:, :, 0], axes[:, :, 1]), axis=-1).clip(0, 1)[..., None, None]
    axes = smooth(axes * sureness**2, 0.7) + (1 - smooth(sureness, 2)) * smooth(axes, 3)
    rays = Rays(
        directions=view.unproject(out["image"]),
        sigma=np.exp(out["image_sigma"]) * view.size[:, None],
        distance=distance,
        distance_sigma=np.exp(out["distance_sigma"]) * distance,
    )
    return Evidence(
        humanoid(out["offsets"].mean(0)),
        CONTACTS,
        (rays,),
        times,
        sources=np.full(len(times), Source.LANDMARKS, "u1"),
        visible=sight.shown.mean(1),
        pose=(out["pose"] - out["pose"][:, :1]) @ view.turn,
        pose_sigma=np.exp(out["pose_sigma"]),
        rotations=from_axes(axes[:, :, 0], axes[:, :, 1]),
        velocity=(out["velocity"][:, None] @ view.turn)[:, 0],
        velocity_sigma=np.exp(out["velocity_sigma"]),
        contacts=sigmoid(out["contacts"]),
        up=unit(out["up"][:, None] @ view.turn)[:, 0],
        phase=np.full(len(times), np.nan),
    )
