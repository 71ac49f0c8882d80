"""The repository as a person browses it. Nothing here needs the index."""
