"""Who is in a capture's footage, as the panel lists them."""

import bpy
import cv2
import numpy as np

from ...core.base.errors import FootfallError
from ...core.footage import pictures
from ...core.model.clip import Clip
from ...core.model.observations import Appearance
from ...core.model.take import Take
from ...core.networks.crops import cut_square
from . import RECORD

_SIDE = 96  # of a thumbnail


def list_people(staged: list[tuple[bpy.types.Object, Take]], beside: bpy.types.Object | None) -> None:
    """Each of the armatures gets the same list. The take itself holds no pictures, so thumbnails are made here."""
    seen = staged[0][1].observations
    if len(seen.people) < 2:
        return
    if beside:
        rows = [row.to_dict() for row in beside[RECORD]["people"]]
    else:
        rows = [{"first": one.first, "last": one.last} for one in seen.people]
        for row, thumbnail in zip(rows, _thumbnails(seen.view.clip, seen.people)):
            row["thumbnail"] = thumbnail
    for armature, take in staged:
        rows[take.observations.person - 1]["armature"] = armature.name
    for armature in filter(None, (bpy.data.objects.get(row.get("armature", "")) for row in rows)):
        if RECORD in armature:
            armature[RECORD]["people"] = rows


def _thumbnails(clip: Clip, people: tuple[Appearance, ...]) -> list[bpy.types.Image]:
    times = sorted({(one.clearest - 1) / clip.fps for one in people})
    try:
        shown = list(pictures(clip, *((time + 2e-4, time + 4e-4) for time in times)))
    except FootfallError:  # the footage has gone
        return []
    images = []
    for number, one in enumerate(people if shown else (), 1):
        picture, box = (
            min(shown, key=lambda picture: abs(picture.time * clip.fps + 1 - one.clearest)),
            np.reshape(one.box, (2, 2)),
        )
        square = cut_square(
            picture.rgb(), box.mean(0), np.array([0, -1.25 * np.ptp(box, axis=0).max()]), 3 * _SIDE, cv2.BORDER_CONSTANT
        )[0]
        pixels = cv2.cvtColor(
            cv2.resize(square[::-1], (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2RGBA
        ).ravel() / np.float32(255)
        images.append(image := bpy.data.images.new(f".{clip.path.stem} person {number}", _SIDE, _SIDE))
        image.pixels.foreach_set(pixels)
        image.pack()
        image.preview_ensure().image_size = _SIDE, _SIDE
        image.preview.image_pixels_float.foreach_set(pixels)
    return images
