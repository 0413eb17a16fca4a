"""The command line with a small pool, which a test can fill without starting 16 processes."""

import sys

from coldcall.tooling.cli.main import main
from coldcall.tooling.local import pool

pool.MAX_WORKERS = 2
sys.exit(main())
