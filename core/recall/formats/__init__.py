"""The shapes of task files, hand-offs and the learning root, and their JSON Schemas."""
