from coldcall import openapi

openapi(
    "orders.yaml",
    base_url="https://a.example",
    prefix="unknown_operation_",
    publish={"listOrder": "L."},
)
