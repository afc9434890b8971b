#!/usr/bin/env python
"""The same as the `lexiscan` command."""

from lexiscan.cli import main

if __name__ == "__main__":
    main()
