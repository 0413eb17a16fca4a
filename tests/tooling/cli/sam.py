"""Stands in for the SAM CLI: it prints its arguments."""

import json
import sys

print(f"\nsam: {json.dumps(sys.argv[1:])}")
