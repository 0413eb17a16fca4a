from coldcall import openapi

openapi("orders.yaml", base_url="https://a.example", prefix="unknown_option_", bearer="x")
