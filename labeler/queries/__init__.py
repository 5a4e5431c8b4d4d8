"""Reads, a module per subject."""
