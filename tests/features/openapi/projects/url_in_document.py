from coldcall import openapi

openapi("api.yaml")
