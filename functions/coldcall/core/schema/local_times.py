"""A date and time that must have no offset, which JSON Schema's `date-time` cannot describe."""

from typing import Any

from coldcall.core.codec import Json
from coldcall.core.schema import patterns


def generator() -> Any:
    """pydantic's writer of schemas, corrected for `NaiveDatetime`."""
    from pydantic.json_schema import GenerateJsonSchema  # Not every project has pydantic.

    class WithLocalTimes(GenerateJsonSchema):
        def datetime_schema(self, schema: Any) -> Json:
            if self.mode == "validation" and schema.get("tz_constraint") == "naive":
                return {"type": "string", "pattern": patterns.LOCAL_TIME}
            return super().datetime_schema(schema)

    return WithLocalTimes
