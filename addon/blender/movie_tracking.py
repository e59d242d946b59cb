"""Blender's own motion tracker: cameras solved in it, and its models of distortion."""

from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from .paths import OURS, movie_path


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
    for constraint in camera.constraints:
        if constraint.type == "CAMERA_SOLVER" and constraint.enabled:
            return scene.active_clip if constraint.use_active_clip else constraint.clip
    return None


def read_distortion(clip: bpy.types.MovieClip) -> np.ndarray:
    """As OpenCV's five terms. Models with other radial terms are fitted over the picture."""
    lens = clip.tracking.camera
    squared = np.linspace(0, np.hypot(*clip.size) / 2 / lens.focal_length_pixels, 30) ** 2
    powers = squared[:, None] ** np.arange(1, 5)
    tangential = 0.0, 0.0
    if lens.distortion_model == "POLYNOMIAL":
        stretch = powers[:, :3] @ [lens.k1, lens.k2, lens.k3]
    elif lens.distortion_model == "DIVISION":
        stretch = 1 / (1 + powers[:, :2] @ [lens.division_k1, lens.division_k2]) - 1
    elif lens.distortion_model == "BROWN":
        stretch = powers @ [lens.brown_k1, lens.brown_k2, lens.brown_k3, lens.brown_k4]
        tangential = -lens.brown_p2, lens.brown_p1  # Blender names them the other way round, and its y points up
    else:
        raise FootfallError(f"{clip.name}: its lens model is not supported; use Polynomial, Divisions or Brown")
    k1, k2, k3 = np.linalg.lstsq(powers[:, :3], stretch, rcond=None)[0]
    return np.array([k1, k2, *tangential, k3])


def write_distortion(clip: bpy.types.MovieClip, intrinsics: np.ndarray, distortion: np.ndarray) -> None:
    lens = clip.tracking.camera
    lens.focal_length_pixels = intrinsics[0, 0]
    lens.principal_point_pixels = intrinsics[0, 2] + 0.5, clip.size[1] - intrinsics[1, 2] - 0.5
    lens.distortion_model = "BROWN"
    lens.brown_k1, lens.brown_k2, lens.brown_p2, lens.brown_p1, lens.brown_k3 = distortion * [1, 1, -1, 1, 1]
