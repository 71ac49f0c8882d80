"""The state of the rules: what is wrong with them (doctor), and the evidence on each (stats)."""
