openapi: 3.1.0
paths:
  /record:
    get: { operationId: read }
    post: { operationId: write }
