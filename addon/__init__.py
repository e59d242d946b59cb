"""Everything that imports bpy. Scripts use `api`."""
