"""Stepmark under load, on throwaway servers on loopback. docs/figures.md has the commands and results."""
