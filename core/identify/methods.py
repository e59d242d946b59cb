"""What the panel and the command line need before any footage is read. It stays light."""

METHODS = "fused", "curves"  # the ways of telling walkers apart


def count_walks(count: int) -> str:
    return "1 walk" if count == 1 else f"{count} walks"
