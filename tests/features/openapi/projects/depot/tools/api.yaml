openapi: 3.0.3
paths:
  /photos:
    post:
      operationId: photo
      x-mcp-tool: Add a photo.
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file: { $ref: "#/components/schemas/File" }
                more: { type: array, items: { $ref: "#/components/schemas/File" } }
                caption: { type: string }
                tags: { type: array, items: { type: string } }
                place: { type: object }
  /raw:
    put:
      operationId: bytes
      x-mcp-tool: Bytes.
      requestBody: { content: { application/octet-stream: {} } }
    post:
      operationId: anything
      x-mcp-tool: Anything.
      requestBody: { content: { "*/*": { schema: { $ref: "#/components/schemas/File" } } } }
    patch:
      operationId: xml
      x-mcp-tool: XML.
      requestBody: { content: { application/xml: { schema: { $ref: "#/components/schemas/Train" } } } }
  /maps/{rest+}:
    get:
      operationId: map
      x-mcp-tool: A map.
      parameters: [{ name: rest, in: path, schema: { type: string, maxLength: 20 } }]
  /maps/admin/{id}:
    get: {}
  /projects/{id}:
    get: { operationId: project }
  /depots:
    get:
      operationId: depots
      x-mcp-tool: Depots.
      parameters:
        - { name: appid, in: query, required: true }
        - { name: X-Depot, in: header, required: true }
        - { name: If-Match, in: header }
        - { name: X-Version, in: header, required: true, schema: { enum: ["2031"] } }
        - { name: x_tenant, in: header }
        - { name: Authorization, in: header, required: true }
        - { name: X-HTTP-Method-Override, in: header }
  /trains:
    post:
      operationId: add
      x-mcp-tool: Add.
      parameters: [{ name: cars, in: query, schema: { type: integer } }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                $type: { type: string }
                stops[]: { type: array, items: { type: string } }
                driver: { type: string }
                guard: { type: string, nullable: true }
                fast: { allOf: [{ type: boolean }, { description: Whether it skips stops. }] }
                speed: { oneOf: [{ type: integer }, { type: number }] }
                weight: { type: number }
    patch:
      operationId: patch
      requestBody:
        content:
          application/json-patch+json: { schema: { type: array, items: { type: object } } }
          application/merge-patch+json: { schema: { properties: { driver: { type: string } } } }
    get:
      operationId: train
      responses:
        200:
          headers: { Link: {}, X-Total-Count: {}, Set-Cookie: {} }
          content: { application/json: { schema: { $ref: "#/components/schemas/Train" } } }
components:
  schemas:
    File: { type: string, format: binary }
    Train:
      type: object
      required: [state]
      properties:
        state: { type: string, enum: [late] }
        driver: { type: string }
        speed: { oneOf: [{ type: integer }, { type: number }] }
        crew: { type: object, properties: { name: { type: string } } }
