"""The code of a task as items: slices of targets, task files, their tests and leads."""
