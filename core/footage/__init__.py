"""Footage as a stream of upright pictures with times, and the frames that Blender counts in it."""

from .picture import Picture
from .stream import open_clip, pictures

__all__ = ["Picture", "open_clip", "pictures"]
