"""`python3 -m rollsweep` is `rollsweep-plot` without installing it."""

import sys

from .cli import main

sys.exit(main())
