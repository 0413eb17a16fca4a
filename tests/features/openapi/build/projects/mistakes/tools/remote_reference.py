from coldcall import openapi

openapi("remote_reference.yaml", base_url="https://a.example")
