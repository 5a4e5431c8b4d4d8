"""Made-up tasks whose every step has a known rating."""
