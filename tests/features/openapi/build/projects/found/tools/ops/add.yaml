operationId: addTrain
description: {$ref: add.md}
parameters:
  - $ref: ../split.yaml#/components/parameters/dry
requestBody:
  content:
    application/json:
      schema: {$ref: ../../models/train.yaml}
