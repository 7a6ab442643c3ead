"""What can be learned from a Fit. One file each: options, a result, and one function."""
