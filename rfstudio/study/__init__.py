"""A table with its settings, its fit and its results, and what outdates what."""
