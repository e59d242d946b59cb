"""Putting captured motion onto somebody else's humanoid rig."""
