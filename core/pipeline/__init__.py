"""The stages of a capture in their order: observing the footage, then reconstructing the motion."""
