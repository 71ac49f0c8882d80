"""The files that a text mentions. `finding.find_mentions` is the way in, and touches no file."""
