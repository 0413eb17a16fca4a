openapi: 3.0.1
servers:
  - url: https://gateway.example/{basePath}
    variables: {basePath: {default: /prod}}
paths:
  /trains:
    x-amazon-apigateway-any-method:
      x-amazon-apigateway-integration:
        uri: !Sub "${Function.Arn}"
