"""The `motion` engine: pose from the motion of sparse features. Section and equation numbers are Daubney's thesis's."""
