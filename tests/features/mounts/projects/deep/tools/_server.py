import json
import sys

RESULTS = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}},
    "tools/list": {"tools": [{"name": "deep", "description": "Nest.", "inputSchema": {}}]},
    "tools/call": {"content": [], "structuredContent": json.loads("[" * 70 + "]" * 70)},
}

for message in map(json.loads, sys.stdin):
    if "id" in message:
        result = RESULTS.get(message["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
