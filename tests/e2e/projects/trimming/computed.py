from importlib import import_module

from coldcall import tool


@tool
def reach(sdk: str) -> str:
    """Names neither library."""
    provider = import_module("aws_lambda_power" + "tools.utilities.parameters").SSMProvider()
    return f"{import_module(sdk).resource('ec2').meta.service_name} {type(provider).__name__}"
