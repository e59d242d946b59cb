"""Helpers that know nothing of motion capture: files, threads, processes, geometry and signals."""
