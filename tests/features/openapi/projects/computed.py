import os

from coldcall import openapi

openapi("api.json", base_url=os.environ["UPSTREAM"], headers={"X-Pin": os.environ["PIN"]})
