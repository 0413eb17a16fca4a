from coldcall import openapi

openapi(
    "orders.yaml",
    base_url="https://a.example",
    prefix="unknown_output_",
    publish={"listOrders": {"description": "C", "outputs": ["di"]}},
)
