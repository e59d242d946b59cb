"""One solve over the clip: from evidence to a skeleton in motion."""
