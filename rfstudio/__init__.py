"""RF Studio: understand a table with a random forest."""

__version__ = "0.1.0"
