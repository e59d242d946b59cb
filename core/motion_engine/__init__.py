"""The `motion` engine: pose from the motion of sparse features. Section and equation numbers are Daubney's thesis's.

Lengths are in the walker's body heights. *Samples* are at `RATE`, and a *step* leads from one to the next. A
feature's *shift* is how far it moves in a step. The *treadmill* is the walker's own frame, as a gait model has it.
"""
