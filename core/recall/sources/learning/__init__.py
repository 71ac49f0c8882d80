"""The learning root: guidance, constraints, notes, and the proposals that were turned down."""
