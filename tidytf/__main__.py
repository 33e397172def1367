"""`python -m tidytf`."""

import sys

from tidytf._cli import main

if __name__ == "__main__":
    sys.exit(main())
