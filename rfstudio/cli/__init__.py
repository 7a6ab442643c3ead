"""The command line. One file for each command; the heavy imports wait until one runs."""
