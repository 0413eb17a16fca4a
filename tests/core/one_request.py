"""Answers the event on standard input, then prints the reply's body and every loaded module."""

import json
import sys

from coldcall.handler import lambda_handler

print(lambda_handler(json.load(sys.stdin), None)["body"])
print(*sys.modules)
