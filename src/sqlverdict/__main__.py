"""`python -m sqlverdict`."""

import sys

from sqlverdict.cli import main

if __name__ == "__main__":
    sys.exit(main())
