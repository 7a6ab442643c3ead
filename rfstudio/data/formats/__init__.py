"""One reader for each family of files. Each gives a Grid."""
