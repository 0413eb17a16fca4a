openapi: 3.2.0
paths:
  /trains:
    query:
      operationId: search
      requestBody:
        content:
          application/json: {$ref: "#/components/mediaTypes/Search"}
    additionalOperations:
      COPY:
        operationId: copy
        parameters:
          - name: all
            in: querystring
            content:
              application/x-www-form-urlencoded:
                schema: {properties: {to: {type: string}}, required: [to]}
    post:
      operationId: stream
      requestBody:
        content:
          application/jsonl: {itemSchema: {type: object}}
components:
  mediaTypes:
    Search: {schema: {type: object, properties: {line: {type: string}}}}
