"""Changes to finished motion: retargeting, loops and fewer keys."""
