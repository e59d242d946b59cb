"""How the lift learns: performances, cameras, the mistakes of the pose network, and the fit."""
