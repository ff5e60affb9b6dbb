import pytest

from ada_verify.kernel.precision import working_precision
from ada_verify.notation.reading.parser import parse
from ada_verify.proofs.search.goals import Goal
from ada_verify.proofs.search.numeric import BITS
from ada_verify.proofs.search.terms import conditions


@pytest.fixture(autouse=True)
def _precision():
    with working_precision(BITS):
        yield


@pytest.fixture
def term():
    return lambda written: parse(written, "number").term


@pytest.fixture
def goal():
    """A goal from its claim and its conditions, as text."""

    def make(claim, *given):
        return Goal(parse(claim).term, tuple(part for each in given for part in conditions(parse(each).term)))

    return make
