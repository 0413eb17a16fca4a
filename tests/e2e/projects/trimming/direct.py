from coldcall import tool


@tool
def reach(sdk: str) -> str:
    """Imports only during the call."""
    import boto3
    from aws_lambda_powertools.utilities.parameters import SSMProvider

    return f"{boto3.resource('ec2').meta.service_name} {type(SSMProvider()).__name__}"
