"""Estimating a camera, and fitting a person into the world of a given one."""
