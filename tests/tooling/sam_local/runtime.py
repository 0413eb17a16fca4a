"""Stands for Lambda's runtime: each line of input is an event, and each line of output a reply."""

import json
import os
import sys

from coldcall.handler import lambda_handler
from coldcall.tooling.local.events import LambdaContext

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
for line in sys.stdin:
    print(json.dumps(lambda_handler(json.loads(line), LambdaContext(29))), file=replies, flush=True)
print("stand-ins:", "coldcall.tooling.local.sam" in sys.modules or "sqlite3" in sys.modules)
