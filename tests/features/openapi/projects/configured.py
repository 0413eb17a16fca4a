import json
import os
from pathlib import Path

from coldcall import openapi

OPTIONS = json.loads(Path(__file__).with_name("options.json").read_text())

openapi("api.yaml", base_url=f"{os.environ['UPSTREAM']}/v1/", **OPTIONS)
