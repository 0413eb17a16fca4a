import os

from coldcall import connection

URL = os.environ["PROVIDER"]
tracker = connection(
    "tracker",
    authorize_url=f"{URL}/authorize?access_type=offline",
    token_url=f"{URL}/token",
    client_id="ours",
    secret="tracker-app",
    scopes=os.environ.get("SCOPES", "read write").split(),
)
