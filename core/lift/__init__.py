"""From 2D points over time to 3D motion, by our own temporal network."""
