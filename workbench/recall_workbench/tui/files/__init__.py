"""The file browser: choosing the files, functions and lines of a task."""
