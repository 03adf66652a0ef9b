"""`python -m stk`."""

import sys

from stk.cli import main

sys.exit(main())
