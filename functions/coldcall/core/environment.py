"""The environment variables, read once. docs/settings.md explains each."""

from collections.abc import Mapping
from urllib.parse import urlsplit


def is_sam_local(environ: Mapping[str, str]) -> bool:
    """Never true of a deployed function, whatever variables it is given.

    Anyone can set AWS_SAM_LOCAL. But Lambda reserves the log stream's variable, and gives it a
    name such as 2030/01/31/[$LATEST]0a1b. Only an emulator calls the stream $LATEST.
    """
    stream = environ.get("AWS_LAMBDA_LOG_STREAM_NAME")
    return environ.get("AWS_SAM_LOCAL") == "true" and stream == "$LATEST"


class Environment:
    def __init__(self, environ: Mapping[str, str]) -> None:
        def text(name: str) -> str:
            return environ.get(f"COLDCALL_{name}", "").strip()

        def items(name: str) -> list[str]:
            return [item.strip() for item in text(name).split(",") if item.strip()]

        self.variables = environ
        self.service = environ.get("POWERTOOLS_SERVICE_NAME", "")
        self.url = text("URL")
        parts = urlsplit(self.url)
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.path = parts.path if self.url else "/mcp"
        self.origins = items("ORIGINS")

        self.auth = text("AUTH") or ("login" if text("LOGIN_ISSUER") else "oauth")
        self.required_groups = frozenset(items("REQUIRED_GROUPS"))
        self.issuer = text("ISSUER")
        self.audiences = items("AUDIENCE") or [self.url]
        self.jwks_url = text("JWKS_URL")
        self.scope_prefix = text("SCOPE_PREFIX")
        self.base_scope = text("BASE_SCOPE")
        self.machine_clients = frozenset(items("MACHINE_CLIENTS"))
        self.machine_groups = frozenset(items("MACHINE_GROUPS"))
        self.advertise_s256 = text("ADVERTISE_S256").lower() == "true"

        self.login_issuer, self.login_client_id = text("LOGIN_ISSUER"), text("LOGIN_CLIENT_ID")
        self.login_scopes = text("LOGIN_SCOPES").replace(",", " ").split()
        self.allowed_emails = frozenset(map(str.lower, items("ALLOWED_EMAILS")))
        self.extra_callbacks = items("EXTRA_CALLBACKS")
        self.public_keys = text("PUBLIC_KEYS")
        self.signing_secret = text("SIGNING_SECRET_ID"), text("SIGNING_SECRET_VERSION")

        self.key, self.key_secret_id = text("KEY"), text("KEY_SECRET_ID")
        overlap = text("KEY_OVERLAP_MINUTES") or "5"
        if not overlap.isdecimal():
            raise ValueError("COLDCALL_KEY_OVERLAP_MINUTES must be a whole number, such as 60")
        self.key_overlap_seconds = 60 * int(overlap)
        self.key_subject = text("KEY_SUBJECT") or "key"
        self.key_scopes = frozenset(items("KEY_SCOPES"))
        self.key_groups = frozenset(items("KEY_GROUPS"))

        self.state_key, self.state_secret_id = text("STATE_KEY"), text("STATE_SECRET_ID")
        self.secrets_prefix = text("SECRETS_PREFIX")
        names, arns = items("SECRETS_NAMES"), items("SECRETS_ARNS")
        if len(names) != len(arns):
            raise ValueError("COLDCALL_SECRETS_NAMES and COLDCALL_SECRETS_ARNS differ in length")
        self.mapped_secrets = dict(zip(names, arns, strict=True))

        self.page_client_id = text("PAGE_CLIENT_ID")
        self.data_table = text("DATA_TABLE")
        self.data_key, self.data_secret_id = text("DATA_KEY"), text("DATA_SECRET_ID")
        self.bucket, self.files_url = text("BUCKET"), text("FILES_URL")
        self.events_queue_url = text("EVENTS_QUEUE_URL")
        self.table, self.queue_url = text("TABLE"), text("QUEUE_URL")
