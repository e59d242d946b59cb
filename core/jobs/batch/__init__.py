"""Capturing a folder tree: each clip in a process of its own, here or on Dask's workers."""
