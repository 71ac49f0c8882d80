"""Recalling past decisions by topic, from an index in the layout of ddaanet/edify."""

INDEX = "agents/memory-index.md"
FOLDER = "agents/decisions"
