"""The commands that a repository declares, read from its manifests. None is ever run."""
