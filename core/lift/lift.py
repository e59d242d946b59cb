"""From keypoints and a camera to evidence."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import dot, from_axes, unit
from ..base.parallel import in_threads, windows
from ..base.signals import change, interpolate, resample, sigmoid, smooth
from ..model.camera import Camera
from ..model.cuts import shot_numbers
from ..model.evidence import RATE, Evidence, Rays, joined, stretches
from ..model.humanoid import BONES, CONTACTS, MIRROR, humanoid
from ..model.keypoints import LONGEST_GAP, Keypoints, inside_picture
from ..model.motion import Source
from ..model.network_specs import LANDMARKS
from ..model.skeleton import mirror_order
from .close_ups import CloseUp
from .footfalls import with_fast_footfalls
from .inputs import FLIP, LiftInput, VirtualCamera, aim, features
from .network import DILATIONS, dense, forward
from .weights import lift_weights

_SHORTEST_STRETCH = 0.3  # seconds; a glimpse is more likely a mistake than a person
_FEWEST_SAMPLES = 3
_CHUNK = 1024  # samples that are lifted at once
_MARGIN = sum(DILATIONS) + 50  # samples around a chunk: the network's reach, and the smoothing before and after it
_CONTEXT_SECONDS = 2  # of keypoints around a chunk's samples, to interpolate them from
_SLACK = 0.01  # samples, against rounding
# Sigmas in samples, for smoothing the bones' axes.
_AXIS_SMOOTHING = 0.7
_AMBIGUITY_SMOOTHING = 2
_AMBIGUOUS_AXIS_SMOOTHING = 3


@dataclass(frozen=True)
class _Chunk:
    body: Keypoints
    times: np.ndarray  # (samples,) with the margins
    kept: slice  # the samples without them


def lift(body: Keypoints, camera: Camera, fps: float, *, level: bool, steady: bool, height: float = 1) -> Evidence:
    """`level`: the camera's world is upright. `steady`: its motion is known, in units in which `height` is given."""
    body = body.select(LANDMARKS)
    weights = lift_weights(body.spec.lift).arrays

    def lifted(chunk: _Chunk) -> tuple[Evidence, np.ndarray]:
        inputs = _inputs(chunk, camera, fps, level, steady, height)
        close_up = CloseUp.of(inputs)
        if close_up:
            inputs = close_up.for_the_lift(inputs)
        view = aim(inputs)
        outputs = _mirror_averaged(weights, inputs, view)
        evidence = _in_the_world(chunk.times, inputs, view, outputs)
        if close_up:
            evidence = close_up.from_the_lift(evidence)
        return evidence[chunk.kept], outputs["offsets"][chunk.kept]

    spans = stretches(body.times, LONGEST_GAP, body.cuts)
    seconds = [np.ptp(body.times[span]) for span in spans]
    long_enough = [span for span, length in zip(spans, seconds) if length >= min(_SHORTEST_STRETCH, max(seconds))]
    parts, offsets = zip(*in_threads(lifted, [chunk for span in long_enough for chunk in _chunks(body, span)]))
    skeleton = humanoid(np.median(np.concatenate(offsets), axis=0))
    cuts = body.cuts if max(seconds) >= _SHORTEST_STRETCH else ()  # a lone glimpse is drawn out, maybe past a cut
    return with_fast_footfalls(replace(joined(list(parts)), skeleton=skeleton, cuts=cuts))


def _chunks(body: Keypoints, span: slice) -> list[_Chunk]:
    """Of one unbroken stretch. Its samples reach its last picture, unless they would pass a cut by that."""
    start, end = body.times[span][[0, -1]]
    steps = (end - start) * RATE
    ends_at_a_cut = np.diff(shot_numbers(np.array([end, end + 1 / RATE]), body.cuts)).any()
    whole_steps = int(np.floor(steps + _SLACK) if ends_at_a_cut else np.ceil(steps - _SLACK))
    times = start + np.arange(max(whole_steps + 1, _FEWEST_SAMPLES)) / RATE
    chunks = []
    for wide, bare in windows(len(times), _CHUNK, _MARGIN):
        first = max(times[wide][0] - _CONTEXT_SECONDS, start)
        last = min(times[wide][-1] + _CONTEXT_SECONDS, end)
        kept = slice(bare.start - wide.start, bare.stop - wide.start)
        chunks.append(_Chunk(body.during(first - 1e-6, last + 1e-6), times[wide], kept))
    return chunks


def _inputs(chunk: _Chunk, camera: Camera, fps: float, level: bool, steady: bool, height: float) -> LiftInput:
    body, times = chunk.body, chunk.times
    inside = inside_picture(body.pixels, np.array([camera.width, camera.height]))
    looked = np.r_[body.times, body.missed]
    by_time = looked.argsort()
    found = interpolate(times, looked[by_time], (by_time < len(body.times)).astype(float))
    return LiftInput(
        rays=unit(resample(times, body.times, camera.rays(body.pixels, body.times * fps))),
        cues=resample(times, body.times, np.stack([body.visibility, body.sharpness, body.depth], -1)),
        shown=(interpolate(times, body.times, inside.astype(float)) * found[:, None] > 0.5).astype(float),
        camera_velocity=RATE * change(camera.positions_at(times * fps)) / height,
        level=np.full(len(times), float(level)),
        steady=np.full(len(times), float(steady)),
    )


def _mirror_averaged(weights: dict[str, np.ndarray], inputs: LiftInput, view: VirtualCamera) -> dict[str, np.ndarray]:
    """The network's outputs, averaged with those for the mirror image."""
    mirrored = inputs.mirrored()
    both_ways = [features(inputs, view), features(mirrored, aim(mirrored))]
    outputs, other = in_threads(lambda way: forward(weights, way, dense, _context), both_ways)
    for name in ("pose", "pose_sigma", "image", "image_sigma", "offsets"):
        other[name] = other[name][:, MIRROR]
    for name in ("pose", "image", "offsets", "velocity", "up"):
        other[name] = other[name] * FLIP[: other[name].shape[-1]]
    other["axes"] = other["axes"][:, MIRROR[: len(BONES)]] * [-FLIP, FLIP]
    other["contacts"] = other["contacts"][:, mirror_order(CONTACTS)]
    return {name: (values.astype(float) + other[name]) / 2 for name, values in outputs.items()}


def _context(state: np.ndarray, dilation: int) -> np.ndarray:
    """As `forward` needs it, for a state (samples, channels)."""
    samples, channels = state.shape
    context = np.zeros((samples, 3, channels), state.dtype)
    before, now, after = context.swapaxes(0, 1)
    np.divide(state, np.sqrt(dot(state, state) / channels + 1e-6)[:, None], out=now)
    before[dilation:] = now[:-dilation]
    after[:-dilation] = now[dilation:]
    return context.reshape(samples, -1)


def _in_the_world(
    times: np.ndarray, inputs: LiftInput, view: VirtualCamera, outputs: dict[str, np.ndarray]
) -> Evidence:
    distance = np.exp(outputs["distance"]) / view.size
    rays = Rays(
        directions=view.unproject(outputs["image"]),
        sigma=np.exp(outputs["image_sigma"]) * view.size[:, None],
        distance=distance,
        distance_sigma=np.exp(outputs["distance_sigma"]) * distance,
    )
    return Evidence(
        humanoid(outputs["offsets"].mean(0)),
        CONTACTS,
        (rays,),
        times,
        sources=np.full(len(times), Source.LANDMARKS, "u1"),
        visible=inputs.shown.mean(1),
        pose=(outputs["pose"] - outputs["pose"][:, :1]) @ view.rotation,
        pose_sigma=np.exp(outputs["pose_sigma"]),
        rotations=_rotations(outputs["axes"] @ view.rotation[:, None]),
        velocity=(outputs["velocity"][:, None] @ view.rotation)[:, 0],
        velocity_sigma=np.exp(outputs["velocity_sigma"]),
        contacts=sigmoid(outputs["contacts"]),
        up=unit(outputs["up"][:, None] @ view.rotation)[:, 0],
        phase=np.full(len(times), np.nan),
    )


def _rotations(axes: np.ndarray) -> np.ndarray:
    """(samples, bones, 3, 3) from each bone's X and Z (samples, bones, 2, 3).

    Those come out short where the network is torn between rotations. There their neighbours in time decide.
    """
    score = np.linalg.norm(np.cross(axes[:, :, 0], axes[:, :, 1]), axis=-1).clip(0, 1)[..., None, None]
    ambiguity = 1 - smooth(score, _AMBIGUITY_SMOOTHING)
    axes = smooth(axes * score**2, _AXIS_SMOOTHING) + ambiguity * smooth(axes, _AMBIGUOUS_AXIS_SMOOTHING)
    return from_axes(axes[:, :, 0], axes[:, :, 1])
