def service():
    import boto3

    return boto3.client("sns").meta.service_model.service_name
