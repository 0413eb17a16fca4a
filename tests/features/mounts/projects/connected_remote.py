import os

from coldcall import connection, mount

PROVIDER = os.environ["PROVIDER"]
wiki = connection(
    "wiki", authorize_url=f"{PROVIDER}/authorize", token_url=f"{PROVIDER}/token", client_id="app"
)
mount(url=os.environ["REMOTE"], connection=wiki, publish="*")
