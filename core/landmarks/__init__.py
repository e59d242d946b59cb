"""From pictures to 2D points on one person."""
