"""Small widgets that know nothing of the state."""
