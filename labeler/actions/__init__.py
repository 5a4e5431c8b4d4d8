"""Writes, a module per subject. Pages, the API and the command line all call these."""
