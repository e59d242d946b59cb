"""Helpers for Blender's data that know nothing of takes."""
