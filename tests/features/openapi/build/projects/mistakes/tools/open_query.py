from coldcall import openapi

openapi("open_query.yaml", base_url="https://a.example")
