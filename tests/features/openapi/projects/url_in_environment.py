from coldcall import openapi

openapi("api.yaml", base_url_env="ORDERS")
