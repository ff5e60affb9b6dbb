"""The names that a file's tables give, as they are read in later formulas."""

import pytest

from ada_verify import InputError
from ada_verify.notation import text
from ada_verify.notation.reading.parser import parse
from ada_verify.notation.reading.statements import read_statement


@pytest.mark.parametrize("name", ["a-b", "a-1", "a-e"])
def test_a_derived_name_that_also_reads_as_a_difference_is_refused(name):
    meanings = {name: parse("2", "number").term}
    with pytest.raises(InputError, match=f"{name} is ambiguous"):
        read_statement(f"{name} = 2", ["a > 5", "b < 1"], meanings=meanings)
    spelt = read_statement(f"{name.replace('-', '_')} = 2", ["a > 5", "b < 1"], meanings=meanings)
    assert text(spelt.conclusion) == "2 = 2"


def test_a_derived_name_may_begin_with_a_variable():
    statement = read_statement("kl <= kl-bound", meanings={"kl-bound": parse("2", "number").term})
    assert text(statement.conclusion) == "kl <= 2"
