"""The history of logged outcomes: appending events to it, reading them and counting them."""
