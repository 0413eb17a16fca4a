openapi: 3.1.0
paths:
  /x:
    get:
      operationId: op
      x-mcp-tool: Op.
      responses: {}
      parameters:
        - {name: X-T, in: header, required: true}
