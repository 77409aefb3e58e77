"""Asks the daemon about random jobs on random sites, and lets Slurm judge each answer."""
