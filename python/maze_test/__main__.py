"""`python -m maze_test`."""

import sys

from maze_test.cli import main

if __name__ == "__main__":
    sys.exit(main())
