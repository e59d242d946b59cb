"""Scoring any program's output against known truth, and the peers that Footfall is set beside."""
