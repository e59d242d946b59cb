"""Footage with the tags and streams that cameras and editors leave."""

import struct

import av
import cv2
import numpy as np

ORIENTATIONS = [  # the display matrices (a, b, c, d) of the eight
    (1, 0, 0, 1),
    (-1, 0, 0, 1),
    (-1, 0, 0, -1),
    (1, 0, 0, -1),
    (0, 1, 1, 0),
    (0, 1, -1, 0),
    (0, -1, -1, 0),
    (0, -1, 1, 0),
]


def marked_picture():
    """(48, 64, 3), different in each of its orientations."""
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:16, :32] = 255
    return picture


def with_display_matrix(path, matrix):
    """Changes the header of an MP4's first track."""
    data = bytearray(path.read_bytes())
    at = data.index(b"tkhd") + 44
    a, b, c, d = (65536 * value for value in matrix)
    data[at : at + 20] = struct.pack(">5i", a, b, 0, c, d)
    path.write_bytes(data)
    return path


def write_jpegs(folder, rgbs, orientation=1):
    """A sequence with this EXIF orientation. Returns its first file."""
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x0112, 3, 1, orientation, 0, 0)
    for number, rgb in enumerate(rgbs, 1):
        data = cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()
        segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
        (folder / f"{number:04}.jpg").write_bytes(data[:2] + segment + data[2:])
    return folder / "0001.jpg"


def write_streams(path, *streams):
    """Each is its pictures, and whether it is flagged as the default."""
    with av.open(str(path), "w") as container:
        outputs = [container.add_stream("libx264", 30, options={"preset": "ultrafast"}) for _ in streams]
        for output, (rgbs, default) in zip(outputs, streams):
            output.height, output.width = rgbs[0].shape[:2]
            output.disposition = int(default)
        for output, (rgbs, _) in zip(outputs, streams):
            for rgb in rgbs:
                container.mux(output.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
            container.mux(output.encode())
    return path
