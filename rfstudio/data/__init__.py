"""From a file to a Dataset, with a notice for everything that is guessed or left out."""
