"""The objects that show a take in a scene."""

RECORD = "footfall"  # the custom property in which an armature keeps its take; `records.Record` reads and writes it
