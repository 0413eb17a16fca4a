openapi: 3.0.3
paths:
  /trains: {$ref: paths/trains.yaml}
components:
  parameters:
    dry: {name: dry, in: query, schema: {type: boolean}}
