"""What `benchmark.py` times, and on what."""
