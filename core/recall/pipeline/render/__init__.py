"""Pure renderers: a briefing goes in, the text of its artifacts comes out."""
