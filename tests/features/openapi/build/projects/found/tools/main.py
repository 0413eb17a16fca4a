import json
import os
from pathlib import Path

from coldcall import openapi

OPTIONS = json.loads(Path(__file__).with_name("options.json").read_text())

openapi(os.environ["DOCUMENT"], base_url=os.environ["UPSTREAM"] or None, **OPTIONS)
