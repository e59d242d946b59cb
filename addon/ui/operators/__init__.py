"""Operators. Each only calls `api`, which is heavy to import, and reports."""
