"""Four-legged animals from the side, by fitting a body and its gait to their outline.

Positions in the side view are complex numbers: the real part is forward, and the imaginary part is up. So a rotation
is a product, and a positive angle lifts the nose. Lengths are in heights of a usual animal's back, and time in cycles.

`watching` goes through the footage, `passages` finds the animal in it, `fitting` turns close-ups into joints, and
`world` turns those into evidence. A *belief* is a soft mask: the probability that each pixel shows the animal.
"""
