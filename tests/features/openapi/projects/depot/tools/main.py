import os

from coldcall import openapi

URL = os.environ["UPSTREAM"]

openapi(
    "api.yaml",
    base_url=URL,
    api_key={"query": "appid", "secret": "key"},
    headers={"X-Tenant": "north"},
    open_headers=True,
    reply_headers=True,
    publish={
        "project": [
            {"description": "Slashes.", "allow_slashes": True},
            {"description": "No slashes.", "name": "plain_project"},
        ],
        "patch": [
            {"description": "Any."},
            {"description": "Few.", "name": "narrow_patch", "inputs": ["driver"]},
        ],
        "train": [
            {"description": "All."},
            {"description": "Few.", "name": "narrow", "outputs": ["state", "crew.name"]},
            {"description": "Exact.", "name": "exact", "check_output": True},
        ],
    },
)
