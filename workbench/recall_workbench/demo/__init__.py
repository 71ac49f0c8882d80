"""The demo's story: commits, conversations and outcomes, played in a copy of a sample."""
