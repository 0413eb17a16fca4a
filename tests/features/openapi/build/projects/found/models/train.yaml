type: object
properties:
  cars: {$ref: "#/definitions/count"}
  tows: {$ref: train.yaml}
definitions:
  count: {type: integer}
