"""Learning a gait model from recorded or marked motion."""
