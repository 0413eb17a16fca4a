from coldcall import openapi

openapi("orders.yaml", base_url="http://127.0.0.1:9", open_headers=["Authorization"])
