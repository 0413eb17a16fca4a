"""One document for three services, of which the first is left out of the deployed function."""

import os
from pathlib import Path

from coldcall import openapi

HOST = os.environ.get("UPSTREAM", "https://build.invalid")

if "AWS_LAMBDA_FUNCTION_NAME" not in os.environ:
    openapi("api.yaml", base_url=f"{HOST}/debug", prefix="debug_", publish={"read": "Read."})

openapi(
    "api.yaml",
    base_url=f"{HOST}/crm",
    bearer_secret="crm",
    publish={"read": {"name": "crm_read", "description": "Read."}},
)
openapi(
    Path(__file__).parent / "api.yaml",
    base_url=f"{HOST}/bank",
    bearer_secret="bank",
    headers={"X-Pin": os.environ.get("PIN", "pin-of-the-build")},
    publish={"read": {"name": "bank_read", "description": "Read."}},
)

if "SECOND_CRM" in os.environ:
    openapi(
        "api.yaml",
        base_url=f"{HOST}/other",
        publish={"read": {"name": "crm_read", "description": "Read."}},
    )
