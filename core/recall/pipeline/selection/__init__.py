"""The one selector. It is pure: items and a task go in, decisions come out."""
