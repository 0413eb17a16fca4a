from coldcall import openapi

openapi("number_as_parameter.yaml", base_url="https://a.example")
