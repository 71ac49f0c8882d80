"""The application layer: the operations that the command line, workbench, MCP and hooks share.

An operation takes a `Project` and plain arguments, reads what it needs, and returns a value. A
module's `__all__` also names the types of those values. None of this is public but what
`recall.__all__` lists, which `public.py` builds from the same operations.
"""
