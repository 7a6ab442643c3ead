"""Compiled loops. Arrays in, arrays out: a kernel never allocates and never holds the GIL."""
