from coldcall import openapi

openapi(
    "orders.yaml",
    base_url="https://a.example",
    prefix="blank_description_",
    publish={"listOrders": " "},
)
