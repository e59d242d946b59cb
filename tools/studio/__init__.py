"""Renders people with known motion: the sample clip, test clips and training pictures."""
