"""Signs a request with the function's own role."""

from coldcall.core.aws import clients


def sigv4(
    service: str, method: str, url: str, headers: dict[str, str], body: bytes | None
) -> dict[str, str]:
    """The headers to add."""
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest

    session = clients.session()
    request = AWSRequest(method, url, headers, body)
    credentials = session.get_credentials().get_frozen_credentials()
    SigV4Auth(credentials, service, session.get_config_variable("region")).add_auth(request)
    return {name: value for name, value in request.headers.items() if name not in headers}
