"""What each agent's conversation was given, and how its hooks are answered."""
