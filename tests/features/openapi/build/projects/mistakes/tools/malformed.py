from coldcall import openapi

openapi("malformed.yaml", base_url="https://a.example")
