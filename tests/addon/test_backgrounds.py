"""The background and the markers line up with the pictures that Blender itself reads from the footage."""

from dataclasses import replace

import bpy
import cv2
import numpy as np
import pytest

from footage_files import ORIENTATIONS, marked_picture, with_display_matrix, write_jpegs, write_streams
from footfall.addon.blender.timing import Timing
from footfall.addon.scene import markers
from footfall.addon.scene.footage_background import show_footage
from footfall.core.footage import open_clip, pictures
from support import grey_pictures, write_video


def shown_behind_a_camera(take, clip, mirrored=False):
    camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    observations = take.observations.with_view(clip=clip)
    take = replace(take, observations=observations, settings=replace(take.settings, mirrored=mirrored))
    remarks = show_footage(bpy.context.scene, camera, take, Timing(1, 1, adopts=False))
    return list(camera.data.background_images), remarks


def as_blender_reads(movie, folder):
    scene = bpy.context.scene
    scene.sequence_editor_clear()
    scene.sequence_editor_create().strips.new_clip("footage", movie, 1, 1)
    scene.render.resolution_x, scene.render.resolution_y = movie.size
    scene.render.resolution_percentage = 100
    scene.view_settings.view_transform = "Standard"
    scene.render.filepath = str(folder / "read.png")
    bpy.ops.render.render(write_still=True)
    return cv2.imread(scene.render.filepath)


@pytest.mark.parametrize("orientation", range(8))
@pytest.mark.parametrize("kind", ["video", "jpegs"])
def test_they_line_up_in_every_orientation(take, tmp_path, kind, orientation):
    rgbs = [marked_picture()] * 3
    if kind == "video":
        path = with_display_matrix(write_video(tmp_path / "a.mp4", rgbs), ORIENTATIONS[orientation])
    else:
        path = write_jpegs(tmp_path, rgbs, orientation + 1)
    read = None
    for degrees, mirrored in ((0, False), (0, True), (90, False), (180, False), (270, True)):
        clip = open_clip(path, 30).rotated(degrees)
        ours = next(pictures(clip)).rgb()
        (background,), _ = shown_behind_a_camera(take, clip, mirrored)
        read = as_blender_reads(background.clip, tmp_path) if read is None else read
        flipped = read[:: -1 if background.use_flip_y else 1, :: -1 if background.use_flip_x else 1]
        drawn = np.rot90(flipped, -round(background.rotation / (np.pi / 2)))
        assert abs(drawn.astype(int) - (ours[:, ::-1] if mirrored else ours)).mean() < 5

        row, column = np.argwhere(read[..., 0] > 128).mean(0)
        place = np.array([[(column + 0.5) / read.shape[1], 1 - (row + 0.5) / read.shape[0]]])
        pixel = np.argwhere(ours[..., 0] > 128).mean(0)[None, ::-1]
        np.testing.assert_allclose(markers.to_pixels(place, clip), pixel, atol=0.1)
        np.testing.assert_allclose(markers.to_places(pixel, clip), place, atol=0.01)


def test_what_blender_would_play_otherwise_gets_no_background_and_a_reason(take, tmp_path):
    proxied = write_streams(tmp_path / "a.mp4", (grey_pictures(8), False), (grey_pictures(20), True))
    for milliseconds in (0, 33, 67):
        cv2.imwrite(str(tmp_path / f"{milliseconds}.png"), marked_picture())
    for path, reason in ((proxied, "only the first video stream"), (tmp_path / "0.png", "does not count the frames")):
        backgrounds, (remark,) = shown_behind_a_camera(take, open_clip(path, 30))
        assert not backgrounds and reason in remark
