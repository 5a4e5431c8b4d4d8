#!/usr/bin/env python
"""The same as the `stepmark` command, for a checkout."""

from labeler.cli import main

if __name__ == "__main__":
    main()
