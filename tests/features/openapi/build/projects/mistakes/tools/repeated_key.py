from coldcall import openapi

openapi("repeated_key.yaml", base_url="https://a.example")
