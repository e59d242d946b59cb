"""Improving the lift's evidence before the solve: by the landmarks themselves, and by what bodies can do."""
