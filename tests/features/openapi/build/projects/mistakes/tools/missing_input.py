from coldcall import openapi

openapi(
    "orders.yaml",
    base_url="https://a.example",
    prefix="missing_input_",
    publish={"createOrder": {"description": "C", "inputs": []}},
)
