"""From pictures to 2D points on each person."""
