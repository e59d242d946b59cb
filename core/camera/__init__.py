"""The camera: its model and file, and how it is estimated or checked."""
