from coldcall import openapi

openapi("required_header.yaml", base_url="https://a.example")
