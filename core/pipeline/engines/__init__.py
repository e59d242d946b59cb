"""Asking the two engines, and joining what they saw into one body of evidence in one camera's world."""
