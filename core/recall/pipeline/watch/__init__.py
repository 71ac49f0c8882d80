"""The preview loop: compile in memory, wait for an input to change, say what changed."""
