"""The files that a take can be written as."""
