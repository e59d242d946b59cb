"""Solving a take again, only around what the animator has corrected."""
