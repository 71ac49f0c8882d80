"""The code that a briefing shows for a task: the likeliest functions, and their test."""
