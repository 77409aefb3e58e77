"""Drives the real programs from outside, as their users do."""
