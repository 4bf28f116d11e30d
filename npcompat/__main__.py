"""`python -m npcompat`."""

import sys

from npcompat._cli import main

if __name__ == "__main__":
    sys.exit(main())
