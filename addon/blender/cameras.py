"""Between Blender's camera objects and `Camera`.

Blender fits the sensor to one side of the frame. The footage spans that side, whatever the frame's own shape.
"""

from collections.abc import Sequence
from typing import cast

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...core.base.errors import FootfallError
from ...core.base.geometry import nearest_rotation
from ...core.base.signals import without_sign_jumps
from ...core.model.camera import Camera
from .actions import set_action_aside
from .keys import CONSTANT, LINEAR, Keys
from .movie_tracking import read_distortion, solved_clip
from .timing import Timing, moves, on_each_frame

DISTORTION = "footfall_distortion"  # on camera data, which has no place of its own for it
LEVELLED = "footfall_levelled"  # likewise; it is there only if it is false
_TO_BLENDER_AXES = np.diag([1.0, -1.0, -1.0])  # our cameras look along z with y down, Blender's along -z with y up
_SENSOR_MILLIMETRES = 36  # along the footage's longer side
_ASPECT_TOLERANCE = 1e-6

Size = tuple[int, int]  # width and height, in pixels


def camera_data(ob: bpy.types.Object) -> bpy.types.Camera:
    return cast(bpy.types.Camera, ob.data)


def frame_aspect(scene: bpy.types.Scene) -> float:
    render = scene.render
    return render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)


def fits_width(data: bpy.types.Camera, aspect: float) -> bool:
    return data.sensor_fit == "HORIZONTAL" or (data.sensor_fit == "AUTO" and aspect >= 1)


async def read_camera_object(
    scene: bpy.types.Scene, ob: bpy.types.Object, size: Size, count: int, timing: Timing
) -> Camera:
    """The camera as it sees `count` frames of footage of this size."""
    if ob.type != "CAMERA" or ob.data.type != "PERSP":
        raise FootfallError(f"{ob.name}: not a perspective camera")
    if scene not in ob.users_scene:
        raise FootfallError(f"{ob.name}: not in the scene {scene.name}")
    aspect = size[0] / size[1] if timing.adopts else frame_aspect(scene)

    def read() -> tuple[np.ndarray, np.ndarray]:
        evaluated = ob.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.array(evaluated.matrix_world), _intrinsics(camera_data(evaluated), size, aspect)

    frames = timing.scene_frames(np.arange(count if _may_move(ob) else 1))
    matrices, intrinsics = zip(*await on_each_frame(frames, read))
    to_world = _once_if_constant(np.array(matrices))
    tracked = solved_clip(scene, ob)
    return Camera(
        width=size[0],
        height=size[1],
        intrinsics=_once_if_constant(np.array(intrinsics)),
        distortion=read_distortion(tracked) if tracked else np.array(ob.data.get(DISTORTION, [0.0] * 5)),
        rotations=_TO_BLENDER_AXES @ nearest_rotation(to_world[:, :3, :3]).swapaxes(1, 2),
        positions=to_world[:, :3, 3],
        levelled=bool(ob.data.get(LEVELLED, True)),
    )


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
    data = camera_data(ob)
    is_wide = camera.width / camera.height >= aspect - _ASPECT_TOLERANCE
    fitted_side = camera.width if is_wide else camera.height
    longer_side = max(camera.width, camera.height)
    data.sensor_fit = "HORIZONTAL" if is_wide else "VERTICAL"
    data.sensor_width = _SENSOR_MILLIMETRES * camera.width / longer_side
    data.sensor_height = _SENSOR_MILLIMETRES * camera.height / longer_side
    data[DISTORTION] = camera.distortion.tolist()
    if not camera.levelled:
        data[LEVELLED] = False
    intrinsics = camera.intrinsics
    optics = {
        "lens": (intrinsics[:, 0, 0] + intrinsics[:, 1, 1]) / 2 * data.sensor_width / camera.width,
        "shift_x": ((camera.width - 1) / 2 - intrinsics[:, 0, 2]) / fitted_side,
        "shift_y": (intrinsics[:, 1, 2] - (camera.height - 1) / 2) / fitted_side,
    }
    quaternions = Rotation.from_matrix(camera.rotations.swapaxes(1, 2) @ _TO_BLENDER_AXES).as_quat(scalar_first=True)
    pose = {"location": camera.positions, "rotation_quaternion": without_sign_jumps(quaternions)}
    ob.rotation_mode = "QUATERNION"
    next_frames = np.arange(camera.frame_count) + 2  # counted from 1
    interpolation = np.where(np.isin(next_frames, cuts), CONSTANT, LINEAR)
    _set_or_key(data, ob.name, optics, timing, interpolation)
    _set_or_key(ob, ob.name, pose, timing, interpolation)


def _set_or_key(
    owner: bpy.types.ID, name: str, channels: dict[str, np.ndarray], timing: Timing, interpolation: np.ndarray
) -> None:
    """Each channel is (1 or frames, ...). If any changes, the owner gets a new action of this name."""
    set_action_aside(owner)
    for path, values in channels.items():
        setattr(owner, path, values[0])
    changing = {path: values for path, values in channels.items() if len(values) > 1}
    if changing:
        keys = Keys(owner, name)
        for path, values in changing.items():
            keys.add(path, timing.scene_frames(np.arange(len(values))), values, interpolation=interpolation)
        keys.play()


def _intrinsics(data: bpy.types.Camera, size: Size, aspect: float) -> np.ndarray:
    """(3, 3)"""
    width, height = size
    fitted_side = width if fits_width(data, aspect) else height
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    focal = fitted_side * data.lens / sensor
    centre_x = (width - 1) / 2 - data.shift_x * fitted_side
    centre_y = (height - 1) / 2 + data.shift_y * fitted_side
    return np.array([[focal, 0, centre_x], [0, focal, centre_y], [0, 0, 1]])


def _may_move(ob: bpy.types.Object) -> bool:
    return bool(moves(ob) or ob.parent or ob.constraints or ob.animation_data or ob.data.animation_data)


def _once_if_constant(values: np.ndarray) -> np.ndarray:
    """(frames, ...) becomes (1, ...) if nothing changes."""
    return values if np.ptp(values, axis=0).any() else values[:1]
