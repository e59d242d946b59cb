"""Wrists and fingers, from a hand network on crops at the wrists."""
