from coldcall import openapi

openapi("api.json", base_url_env="UPSTREAM", headers={"X-Pin": "fixed"})
