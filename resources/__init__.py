"""Example tables, icons and the style sheet."""
