"""The schemas of what Footfall stores. A key that is added must be `optional`; any other change needs a migration."""
