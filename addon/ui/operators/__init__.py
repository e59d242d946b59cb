"""Operators. Each gathers its arguments, calls `api`, and reports."""
