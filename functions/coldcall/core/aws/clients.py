"""The one place that imports botocore, which takes longer than all the rest of a cold start."""

from functools import cache
from typing import Any

from coldcall.core.clock.deadline import uninterrupted
from coldcall.core.clock.importing import loading_a_library


@cache
@uninterrupted()
@loading_a_library()
def session() -> Any:
    """boto3 itself would add its resources and transfers, which nothing here uses."""
    import botocore.session

    return botocore.session.get_session()


@cache
@uninterrupted()
@loading_a_library()
def client(service: str) -> Any:
    from botocore.config import Config

    # botocore's own limits allow minutes, and the gateway waits for 30 seconds.
    retries: Any = {"mode": "standard", "total_max_attempts": 2}
    config = Config(connect_timeout=2, read_timeout=3, retries=retries)
    if service == "s3":  # Its defaults sign URLs in a retired way, for a host that can redirect.
        config = config.merge(Config(signature_version="s3v4", s3={"addressing_style": "virtual"}))
    return session().create_client(service, config=config)


def error_code(error: BaseException | None) -> str | None:
    """AWS's name for a refusal, such as ResourceNotFoundException."""
    code: str | None = (getattr(error, "response", None) or {}).get("Error", {}).get("Code")
    return code
