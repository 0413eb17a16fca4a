"""Every refusal, as a type. A transport decides what status, if any, goes with each."""

from typing import Any

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


class ToolError(Exception):
    """A failure that the model should read: its text becomes a result with `isError`."""


class LimitReached(ToolError):
    """A rate limit or a quota has stopped the call."""


class NotFound(Exception):
    """The resource does not exist. Each revision has its own code for that."""


class ProtocolError(Exception):
    """A JSON-RPC error, which goes to the client and usually not to the model."""

    code = INTERNAL_ERROR

    def __init__(self, message: str, *, code: int | None = None, data: Any = None) -> None:
        super().__init__(message)
        self.data = data
        if code is not None:
            self.code = code

    @property
    def outcome(self) -> str:
        """Its name in the audit record."""
        return "internal_error" if isinstance(self, InternalError) else f"error{self.code}"

    def to_wire(self) -> dict[str, Any]:
        error = {"code": self.code, "message": str(self)}
        return error if self.data is None else error | {"data": self.data}


class ParseError(ProtocolError):
    code = PARSE_ERROR


class InvalidRequest(ProtocolError):
    code = INVALID_REQUEST


class RequestTooLarge(InvalidRequest):
    def __init__(self, limit: int) -> None:
        super().__init__(f"The request is larger than the limit of {limit} bytes.")


class MethodNotFound(ProtocolError):
    code = METHOD_NOT_FOUND


class InvalidParams(ProtocolError):
    code = INVALID_PARAMS


class MalformedMeta(InvalidParams):
    """`_meta` lacks what every modern request must carry."""


class HeaderMismatch(ProtocolError):
    code = -32020


class MissingCapability(ProtocolError):
    code = -32021

    def __init__(self, message: str, required: dict[str, Any]) -> None:
        super().__init__(message, data={"requiredCapabilities": required})


class UnsupportedVersion(ProtocolError):
    code = -32022


class InternalError(ProtocolError):
    """Something unforeseen. The cause is in the log, under the request id."""

    def __init__(self, request_id: str) -> None:
        super().__init__(f"The server failed to handle this request. Request id: {request_id}")


def excerpt(value: object, limit: int = 100) -> str:
    """Quote a caller's value in a message, at a length that the caller does not control."""
    text = repr(value)
    return text if len(text) <= limit else text[:limit] + "..."
