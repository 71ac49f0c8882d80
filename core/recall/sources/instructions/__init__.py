"""The files that a repository already has for coding agents: rules and skills."""
