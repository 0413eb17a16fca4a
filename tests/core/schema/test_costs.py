"""What checking and converting an argument costs, under a cap on memory."""

import pytest

from core.schema.costly_arguments import COSTLY, costs
from stress import measure


@pytest.fixture(scope="module")
def measured(project):
    """At a twentieth of the largest request."""
    return measure(costs, project("costly"), "200000")


@pytest.mark.parametrize("load", COSTLY)
def test_no_shape_of_argument_costs_more_than_its_size(measured, load):
    assert measured[load], "it ran out of memory or processor time"
    ended_as_it_should, seconds, megabytes = measured[load]
    assert (ended_as_it_should, seconds < 2, megabytes < 50) == (True, True, True)
