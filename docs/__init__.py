"""The manual, which Help shows."""
