"""Blender's own motion tracker: cameras solved in it, and its models of distortion."""

from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from .paths import OURS, movie_path

_FITTED_RADII = 30  # from the picture's middle to its corner


def shows(movie: bpy.types.MovieClip, path: Path) -> bool:
    return movie_path(movie).resolve() == path.resolve()


def shown_background(camera: bpy.types.Object, path: Path) -> bpy.types.MovieClip | None:
    """The movie clip that we loaded to show this footage behind the camera."""
    shown = (background.clip for background in camera.data.background_images if background.show_background_image)
    return next((movie for movie in shown if movie and movie.get(OURS) and shows(movie, path)), None)


def users_clip(path: Path) -> bpy.types.MovieClip | None:
    """This footage, if the user has loaded it and moved it in time."""
    moved = (movie for movie in bpy.data.movieclips if (movie.frame_start, movie.frame_offset) != (1, 0))
    return next((movie for movie in moved if not movie.get(OURS) and shows(movie, path)), None)


def solved_clip(scene: bpy.types.Scene, camera: bpy.types.Object) -> bpy.types.MovieClip | None:
    """The tracked clip whose solution moves this camera."""
    for constraint in camera.constraints:
        if isinstance(constraint, bpy.types.CameraSolverConstraint) and constraint.enabled:
            return scene.active_clip if constraint.use_active_clip else constraint.clip
    return None


def read_distortion(clip: bpy.types.MovieClip) -> np.ndarray:
    """(5,): OpenCV's k1, k2, p1, p2 and k3. Models with other radial terms are fitted over the picture."""
    lens = clip.tracking.camera
    squared_radii = np.linspace(0, np.hypot(*clip.size) / 2 / lens.focal_length_pixels, _FITTED_RADII) ** 2
    powers = squared_radii[:, None] ** np.arange(1, 5)
    tangential = 0.0, 0.0
    if lens.distortion_model == "POLYNOMIAL":
        stretch = powers[:, :3] @ np.array([lens.k1, lens.k2, lens.k3])
    elif lens.distortion_model == "DIVISION":
        stretch = 1 / (1 + powers[:, :2] @ np.array([lens.division_k1, lens.division_k2])) - 1
    elif lens.distortion_model == "BROWN":
        stretch = powers @ np.array([lens.brown_k1, lens.brown_k2, lens.brown_k3, lens.brown_k4])
        tangential = -lens.brown_p2, lens.brown_p1  # Blender names them the other way round, and its y points up
    else:
        raise FootfallError(f"{clip.name}: its lens model is not supported; use Polynomial, Divisions or Brown")
    k1, k2, k3 = np.linalg.lstsq(powers[:, :3], stretch, rcond=None)[0]
    return np.array([k1, k2, *tangential, k3])


def write_distortion(clip: bpy.types.MovieClip, intrinsics: np.ndarray, distortion: np.ndarray) -> None:
    """`intrinsics` are (3, 3), and `distortion` is as `read_distortion` gives it."""
    lens = clip.tracking.camera
    lens.focal_length_pixels = intrinsics[0, 0]
    lens.principal_point_pixels = intrinsics[0, 2] + 0.5, clip.size[1] - intrinsics[1, 2] - 0.5
    lens.distortion_model = "BROWN"
    k1, k2, p1, p2, k3 = distortion
    lens.brown_k1 = k1
    lens.brown_k2 = k2
    lens.brown_k3 = k3
    lens.brown_p1 = p2
    lens.brown_p2 = -p1
