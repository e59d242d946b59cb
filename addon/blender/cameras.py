"""Between Blender's camera objects and `Camera`.

Blender fits the sensor to one side of the frame. The footage spans that side, whatever the frame's own shape.
"""

from collections.abc import Sequence

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...core.base.errors import FootfallError
from ...core.base.geometry import nearest_rotation
from ...core.base.signals import without_sign_jumps
from ...core.model.camera import Camera
from .keys import CONSTANT, LINEAR, Keys, set_action_aside
from .movie_tracking import read_distortion, solved_clip
from .timing import Timing, moves

DISTORTION = "footfall_distortion"  # on camera data, which has no place of its own for it
_TO_BLENDER_AXES = np.diag([1.0, -1.0, -1.0])

Size = tuple[int, int]


def frame_aspect(scene: bpy.types.Scene) -> float:
    render = scene.render
    return render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)


def fits_width(data: bpy.types.Camera, aspect: float) -> bool:
    return data.sensor_fit == "HORIZONTAL" or (data.sensor_fit == "AUTO" and aspect >= 1)


def read_camera_object(scene: bpy.types.Scene, ob: bpy.types.Object, size: Size, count: int, timing: Timing) -> Camera:
    """The camera as it sees `count` frames of footage of this size."""
    if ob.type != "CAMERA" or ob.data.type != "PERSP":
        raise FootfallError(f"{ob.name}: not a perspective camera")
    if scene not in ob.users_scene:
        raise FootfallError(f"{ob.name}: not in the scene {scene.name}")
    aspect = size[0] / size[1] if timing.adopts else frame_aspect(scene)
    current, matrices, lenses = (scene.frame_current, scene.frame_subframe), [], []
    try:
        for frame in timing.scene_frames(np.arange(count if _may_move(ob) else 1)):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            evaluated = ob.evaluated_get(bpy.context.evaluated_depsgraph_get())
            matrices.append(np.array(evaluated.matrix_world))
            lenses.append(_intrinsics(evaluated.data, size, aspect))
    finally:
        scene.frame_set(current[0], subframe=current[1])
    poses, tracked = _once_if_constant(np.array(matrices)), solved_clip(scene, ob)
    distortion = read_distortion(tracked) if tracked else np.array(ob.data.get(DISTORTION, [0.0] * 5))
    turns = _TO_BLENDER_AXES @ nearest_rotation(poses[:, :3, :3]).swapaxes(1, 2)
    return Camera(*size, _once_if_constant(np.array(lenses)), distortion, turns, poses[:, :3, 3])


def new_camera_object(name: str, collection: bpy.types.Collection) -> bpy.types.Object:
    ob = bpy.data.objects.new(name, bpy.data.cameras.new(name))
    collection.objects.link(ob)
    return ob


def write_camera_object(
    ob: bpy.types.Object, camera: Camera, timing: Timing, aspect: float, cuts: Sequence[int] = ()
) -> None:
    """Make the object that camera, in a frame of this aspect that is to show all of the footage.

    It steps to the frames, from 1, that come after `cuts`.
    """
    data, wide = ob.data, camera.width / camera.height >= aspect - 1e-6
    data.sensor_fit, side = ("HORIZONTAL", camera.width) if wide else ("VERTICAL", camera.height)
    data.sensor_width, data.sensor_height = (
        36 * np.array([camera.width, camera.height]) / max(camera.width, camera.height)
    )
    data[DISTORTION] = camera.distortion.tolist()
    lenses = camera.intrinsics
    optics = {
        "lens": (lenses[:, 0, 0] + lenses[:, 1, 1]) / 2 * data.sensor_width / camera.width,
        "shift_x": ((camera.width - 1) / 2 - lenses[:, 0, 2]) / side,
        "shift_y": (lenses[:, 1, 2] - (camera.height - 1) / 2) / side,
    }
    turns = Rotation.from_matrix(camera.rotations.swapaxes(1, 2) @ _TO_BLENDER_AXES).as_quat(scalar_first=True)
    ob.rotation_mode = "QUATERNION"
    shapes = np.where(np.isin(np.arange(camera.frame_count) + 2, cuts), CONSTANT, LINEAR)
    for owner, channels in (
        (data, optics),
        (ob, {"location": camera.positions, "rotation_quaternion": without_sign_jumps(turns)}),
    ):
        set_action_aside(owner)
        keys = Keys(owner, ob.name) if any(len(values) > 1 for values in channels.values()) else None
        for path, values in channels.items():
            setattr(owner, path, values[0])
            if keys and len(values) > 1:
                keys.add(path, timing.scene_frames(np.arange(len(values))), values, shapes=shapes)


def _intrinsics(data: bpy.types.Camera, size: Size, aspect: float) -> np.ndarray:
    side = size[0] if fits_width(data, aspect) else size[1]
    focal = side * data.lens / (data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width)
    x, y = (size[0] - 1) / 2 - data.shift_x * side, (size[1] - 1) / 2 + data.shift_y * side
    return np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])


def _may_move(ob: bpy.types.Object) -> bool:
    return bool(moves(ob) or ob.parent or ob.constraints or ob.animation_data or ob.data.animation_data)


def _once_if_constant(values: np.ndarray) -> np.ndarray:
    return values if np.ptp(values, axis=0).any() else values[:1]
