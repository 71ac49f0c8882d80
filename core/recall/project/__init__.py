"""The repository: where it is, what git knows of it, and how its files are read and written."""
