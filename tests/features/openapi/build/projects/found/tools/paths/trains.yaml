post: {$ref: ../ops/add.yaml}
