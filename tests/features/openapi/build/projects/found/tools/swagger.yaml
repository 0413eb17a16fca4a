swagger: 2.0
host: rail.example
basePath: /v2/
schemes: [http, https]
parameters:
  cars: {name: cars, in: query, type: array, items: {type: integer}}
paths:
  /trains:
    get:
      operationId: listTrains
      summary: List trains.
      description: Newest first.
      tags: [Trains]
      parameters:
        - $ref: "#/parameters/cars"
        - {name: line, in: Query, type: array, items: {type: string}, collectionFormat: multi}
        - {name: stop, in: query, type: array, items: {type: string}, collectionFormat: pipes}
      responses:
        200: {schema: {$ref: "#/definitions/Train"}}
    post:
      operationId: addTrain
      tags: [Trains]
      parameters:
        - {name: train, in: body, required: true, schema: {$ref: "#/definitions/Train"}}
    delete: {operationId: scrapTrains, tags: [Trains], x-mcp-tool: false}
  /notes:
    post:
      operationId: addNote
      parameters:
        - {name: text, in: formData, type: string, required: true}
        - {name: cars, in: formData, type: array, items: {type: integer}}
    get:
      operationId: listNotes
      parameters:
        - {name: ids, in: query, type: array, items: {type: string}, collectionFormat: tsv}
definitions:
  Train:
    type: object
    properties:
      line: {type: string, required: true}
      driver: {type: string, x-nullable: true}
