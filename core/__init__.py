"""Everything that needs no Blender. Metres, seconds, Z up."""
