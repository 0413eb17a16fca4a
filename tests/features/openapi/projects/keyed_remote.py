import os

from coldcall import mount

mount(url=os.environ["REMOTE"], api_key={"query": "appid", "secret": "key"}, publish="*")
