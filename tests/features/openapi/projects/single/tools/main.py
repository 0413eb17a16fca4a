import os

from coldcall import openapi

HOST = os.environ["UPSTREAM"]

openapi(
    "api.yaml",
    base_url=HOST,
    publish={
        "read": [
            {"name": "whole", "description": "Read."},
            {"name": "narrow", "description": "Read the id.", "outputs": ["id"]},
        ]
    },
)
openapi("api.yaml", base_url=HOST, timeout_seconds=0.5, publish={"write": "Write."})
openapi(
    "api.yaml",
    base_url=HOST,
    prefix="signed_",
    timeout_seconds=0.5,
    oauth={"token_url": f"{HOST}/token", "client_id": "app", "secret": "app"},
    publish={"write": "Write."},
)
