"""What is wrong with a document, or with the options that publish it."""

from pathlib import Path

import pytest

from documents import ORDERS
from support import copy_project, problems


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    stored = Path(__file__).parent / "projects/mistakes"
    files = {"tools/orders.yaml": ORDERS, "tools/repeated_key.yaml": ORDERS + "paths: {}"}
    return problems(copy_project(stored, tmp_path_factory.mktemp("project"), files=files))


@pytest.mark.parametrize(
    ("module", "document", "complaint"),
    [
        ("open_authorization", "orders", "authorization is never the model's"),
        ("unknown_operation", "orders", "Did you mean listOrders?"),
        ("blank_description", "orders", "Write one"),
        ("missing_input", "orders", "leaves out total"),
        ("unknown_output", "orders", "reply lacks"),
        ("unknown_option", "orders", "Did you mean bearer_secret?"),
        ("repeated_key", "repeated_key", "'paths' is there twice"),
        ("swagger", "swagger", 'must say "swagger: 2.0"'),
        ("malformed", "malformed", "cannot be read"),
        ("remote_reference", "remote_reference", "op: http://127.0.0.1:9/p is not"),
        ("required_header", "required_header", 'open_headers=["X-T"]'),
        ("open_query", "open_query", "any parameter"),
        ("number_as_parameter", "number_as_parameter", "op: it is not valid OpenAPI"),
    ],
)
def test_what_cannot_be_served_is_a_build_error(reported, module, document, complaint):
    [problem] = [each for each in reported if each.startswith(f"tools/{module}.py:")]
    assert problem.startswith(f"tools/{module}.py:3: error: openapi {document}.yaml: ")
    assert complaint in problem
