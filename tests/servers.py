"""Servers on loopback that stand for the services around an endpoint, and can be made to fail."""

import json
import ssl
import threading
import time
from contextlib import suppress
from datetime import datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import jwt
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

URL = "https://mcp.example.com/mcp"
FAULTS = ["slow", "dripping", "down", "error", "nonsense", "wrong shape"]


class Loopback(ThreadingHTTPServer):
    """`respond(request)` gives a status, a body and perhaps headers, unless `fault` is set.

    If it gives None, the connection is closed without a reply.
    """

    fault = None
    request_queue_size = 256

    def __init__(self, respond=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        if respond:
            self.respond = respond

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._serve
        raise AttributeError(name)

    def _serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(
            method=self.command,
            path=self.path,
            headers=self.headers,
            body=body,
            peer=self.client_address,
        )
        self.server.requests.append(request)
        with suppress(OSError):
            if self.server.fault:
                self._fail(self.server.fault)
            else:
                self._answer(self.server.respond(request))

    def _answer(self, answer):
        if answer is None:
            self.close_connection = True
        else:
            self._send(*answer)

    def _fail(self, fault):
        self.close_connection = True
        if fault == "slow":
            time.sleep(8)
        elif fault == "dripping":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n")
            for _ in range(80):
                self.wfile.write(b" ")
                time.sleep(0.1)
        elif fault != "down":
            answers = {"error": (500, b"Traceback"), "nonsense": (200, b"\xff<html>")}
            self._send(*answers.get(fault, (200, {"keys": 7, "Item": {"x": {"S": "y"}}})))

    def _send(self, status, body, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | (headers or {})).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


def public_jwk(name):
    public = private_key(name).public_key()
    return jwt.algorithms.RSAAlgorithm.to_jwk(public, as_dict=True) | {"kid": name}


class Issuer(Loopback):
    def __init__(self):
        super().__init__()
        self.keys = [public_jwk("one")]
        self.discovery_path = "/.well-known/openid-configuration"
        self.metadata = {
            "issuer": self.url,
            "jwks_uri": f"{self.url}/keys",
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "registration_endpoint": f"{self.url}/register",
            "code_challenge_methods_supported": ["S256"],
        }
        self.env = {"COLDCALL_AUTH": "oauth", "COLDCALL_ISSUER": self.url, "COLDCALL_URL": URL}

    def respond(self, request):
        documents = {self.discovery_path: self.metadata, "/keys": {"keys": self.keys}}
        return (200, documents[request.path]) if request.path in documents else (404, {})

    def token(self, key="one", header=None, algorithm="RS256", signer=None, **claims):
        """A valid token, unless told otherwise. A claim that is None is left out."""
        usual = {"iss": self.metadata["issuer"], "aud": URL, "sub": "ada", "client_id": "app"}
        claims = usual | {"exp": int(time.time()) + 600} | claims
        payload = json.dumps({name: value for name, value in claims.items() if value is not None})
        signer = signer or (None if algorithm == "none" else private_key(key))
        return jwt.PyJWS().encode(
            payload.encode(), signer, algorithm, {"kid": key} | (header or {})
        )


class SecretsManager(Loopback):
    def __init__(self):
        super().__init__()
        self.versions = {}

    def put(self, name, value, age=0):
        self.versions.setdefault(name, []).insert(0, (value, time.time() - age))

    def respond(self, request):
        asked = json.loads(request.body)
        versions = list(enumerate(reversed(self.versions.get(asked["SecretId"], []))))
        if "VersionId" in asked:
            versions = versions[: int(asked["VersionId"]) + 1]
        if "VersionStage" in asked:
            versions = versions[:-1]
        if not versions:
            return 400, {"__type": "ResourceNotFoundException"}
        number, (value, created) = versions[-1]
        return 200, {"SecretString": value, "CreatedDate": created, "VersionId": f"{number:032}"}


def certify(server, folder):
    """Have a server speak TLS as localhost. Returns the certificate to trust."""
    key, name = private_key("tls"), x509.Name.from_rfc4514_string("CN=localhost")
    dates = datetime(2020, 1, 1), datetime(2100, 1, 1)
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates).add_extension(
        x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False
    )
    (path := folder / "localhost.pem").write_bytes(
        unsigned.sign(key, SHA256()).public_bytes(Encoding.PEM)
        + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = f"https://localhost:{server.server_port}"
    return path
