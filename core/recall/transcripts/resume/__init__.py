"""The hand-off from an interrupted conversation: its state is read, then written as Markdown."""
