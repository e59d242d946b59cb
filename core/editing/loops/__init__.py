"""Turning motion that repeats into one seamless cycle."""
