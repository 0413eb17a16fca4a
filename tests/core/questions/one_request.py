"""Answer the event on standard input, in a process that has seen no other."""

import json
import sys

from coldcall.handler import lambda_handler

print(lambda_handler(json.load(sys.stdin), None)["body"])
