#!/usr/bin/env python
"""The same as the `rulewood` command."""

from dtsite.cli import main

if __name__ == "__main__":
    main()
