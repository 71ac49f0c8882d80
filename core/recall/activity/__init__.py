"""What agents did in this repository, as the hooks' records and the hosts' transcripts have it."""
