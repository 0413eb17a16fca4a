import os
from functools import partial

import coldcall

openapi = partial(coldcall.openapi, headers={"X-Pin": os.environ["PIN"]})
openapi("api.json", base_url_env="UPSTREAM")
