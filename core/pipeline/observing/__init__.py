"""From footage to observations."""
