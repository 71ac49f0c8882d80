"""Recalling past decisions by topic, from an index in the layout of ddaanet/edify."""

INDEX = "agents/memory-index.md"
FOLDER = "agents/decisions"
NOT_A_RECORD = "not a record"
"""Why a template or an index in a folder of decision records is inactive."""
