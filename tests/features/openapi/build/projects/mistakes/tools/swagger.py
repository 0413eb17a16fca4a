from coldcall import openapi

openapi("swagger.yaml", base_url="https://a.example")
