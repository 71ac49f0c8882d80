"""From a request to a briefing: task input, the compiler, selection, rendering and watching."""
