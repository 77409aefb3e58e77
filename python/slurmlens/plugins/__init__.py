"""Plug-ins that make workflow tools ask the daemon, not sacct. The tools find them by entry points."""
