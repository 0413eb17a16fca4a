import os
from pathlib import Path

from coldcall import openapi

DOCUMENTS = Path(__file__).parents[2] / os.environ["DOCUMENTS"]

for name in "crm", "bank":
    openapi(DOCUMENTS / name / "api.json", base_url=f"{os.environ['UPSTREAM']}/{name}")
