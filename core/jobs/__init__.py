"""Captures in other processes: one for the add-on, or many in a batch."""
