"""The name by which `tools/score_gaits.py` imports `hypotheses.best_fit`."""

from .hypotheses import best_fit

find_course = best_fit
