openapi: 3.1.0
paths:
  /x:
    get:
      operationId: op
      x-mcp-tool: Op.
      responses: {}
      parameters:
        - $ref: "http://127.0.0.1:9/p"
