"""What the command line reads from a deployed stack, with the operator's own credentials."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from coldcall.core.aws import clients


@cache
def client(service: str) -> Any:
    """More patient than a request's client: a search of a log can be slow, or be throttled."""
    from botocore.config import Config

    retries: Any = {"mode": "standard", "total_max_attempts": 5}
    return clients.session().create_client(
        service, config=Config(connect_timeout=5, retries=retries)
    )


def every(service: str, operation: str, member: str, **arguments: Any) -> Iterator[Any]:
    """The items of all of a listing's pages."""
    for page in client(service).get_paginator(operation).paginate(**arguments):
        yield from page.get(member, ())


def resources(stack: str) -> dict[str, str]:
    """Physical ids, by their names in the template."""
    found = every(
        "cloudformation", "list_stack_resources", "StackResourceSummaries", StackName=stack
    )
    return {each["LogicalResourceId"]: each.get("PhysicalResourceId", "") for each in found}


def exists(stack: str) -> bool:
    """As the SAM CLI decides it. A stack under review has only a change set, and no parameters."""
    try:
        [found] = client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
    except Exception as error:
        if clients.error_code(error) == "ValidationError" and "does not exist" in str(error):
            return False
        raise
    return bool(found["StackStatus"] != "REVIEW_IN_PROGRESS")


def outputs(stack: str) -> dict[str, str]:
    [found] = clients.client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
    return {output["OutputKey"]: output["OutputValue"] for output in found.get("Outputs", ())}


def key(secret_id: str) -> str:
    return str(
        clients.client("secretsmanager").get_secret_value(SecretId=secret_id)["SecretString"]
    )


def client_secret(pool_id: str, client_id: str) -> str:
    describe = clients.client("cognito-idp").describe_user_pool_client
    return str(describe(UserPoolId=pool_id, ClientId=client_id)["UserPoolClient"]["ClientSecret"])
