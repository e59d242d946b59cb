"""The ways of telling walkers apart. The panel imports this, so it stays light."""

METHODS = "fused", "curves"
