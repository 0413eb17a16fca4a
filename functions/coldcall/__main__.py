import sys

from coldcall.tooling.cli.main import main

sys.exit(main())
