"""The project file: a Study as JSON and arrays in one zip archive. docs/project-file.md describes it."""
