"""The command line reads the credentials that `aws login` leaves."""

import hashlib
import json
import os

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from servers import Loopback
from support import outcome_of

SESSION = "arn:aws:iam::123456789012:user/sam"
STACK = b"""<Response><DescribeStacksResult><Stacks><member><Outputs>
<member><OutputKey>McpUrl</OutputKey><OutputValue>https://a.example/mcp</OutputValue></member>
</Outputs></member></Stacks></DescribeStacksResult></Response>"""


def test_connect_signs_its_request_with_them(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    token = dict.fromkeys(["accessKeyId", "secretAccessKey", "sessionToken"], "made-up")
    token |= {"accountId": "123456789012", "expiresAt": "2999-01-01T00:00:00Z"}
    cached = {"accessToken": token, "refreshToken": "r", "clientId": "c", "dpopKey": key.decode()}
    name = hashlib.sha256(SESSION.encode()).hexdigest()
    (tmp_path / f"{name}.json").write_text(json.dumps(cached))
    (tmp_path / "config").write_text(f"[default]\nlogin_session = {SESSION}\n")
    del os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"]
    with Loopback(lambda request: (200, STACK)) as aws:
        os.environ.update(
            AWS_ENDPOINT_URL=aws.url,
            AWS_CONFIG_FILE=str(tmp_path / "config"),
            AWS_SHARED_CREDENTIALS_FILE=str(tmp_path / "none"),
            AWS_LOGIN_CACHE_DIRECTORY=str(tmp_path),
        )
        status, _, errors = outcome_of(tmp_path, "connect", "--stack", "s")
    assert status == 0, errors
    assert "Credential=made-up/" in aws.requests[0].headers["Authorization"]
