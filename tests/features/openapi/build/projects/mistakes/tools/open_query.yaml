openapi: 3.1.0
paths:
  /x:
    get:
      operationId: op
      x-mcp-tool: Op.
      responses: {}
      parameters:
        - {name: p, in: query, schema: {type: object}}
