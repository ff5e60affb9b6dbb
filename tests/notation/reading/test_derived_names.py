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


MEANINGS = {
    name: parse(meaning, "number").term
    for name, meaning in {
        "f": "x^2",
        "one-round": "d",
        "lap-kl": "k/n",
        "lap-gap": "n",
        "my-noise-kl": "k",
    }.items()
}
TABLES = {
    **dict.fromkeys(["f", "one-round", "later", "far-off"], "derive"),
    **dict.fromkeys(["lap", "my-noise"], "mechanism"),
    **dict.fromkeys(["small-epsilon", "x-bound", "a"], "statement"),
}


def read(claim, *given):
    return text(read_statement(claim, given, meanings=MEANINGS, tables=TABLES).conclusion)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("f(1 + y) <= 2*x^2", "takes no argument"),
        ("2f (1 + y)^2 <= f", "takes no argument"),
        ("-f^2(1 + y) <= f", "takes no argument"),
        ("one-round[1 + y] <= 1", "takes no argument"),
        ("f' <= 1", "no derivative"),
        ("lap-rho <= 1", "unknown name 'lap-rho'"),
        ("2lap-rho <= 1", "unknown name 'lap-rho'"),
        ("lap–k <= k", "unknown name 'lap-k'"),
        ("Lap-KL <= 1", "did you mean 'lap-kl'"),
        ("lap_rho <= 1", "unknown name 'lap_rho'"),
        ("lap <= 1", "unknown name 'lap'"),
        ("lap-kl-top <= 1", "unknown name"),
        ("my-noise-rho <= 1", "unknown name 'my-noise-rho'"),
        ("one-rnd <= 1", "did you mean 'one-round'"),
        ("f-at <= 1", "for a difference, write f - at"),
        ("f-v2 <= 1", "unknown name 'f-v2'"),
        ("f_at <= 1", "unknown name 'f_at'"),
        ("later <= 1", "must come before"),
        ("far-off <= 1", "must come before"),
        ("small-epsilon <= 1", "goes in uses"),
    ],
)
def test_a_slip_in_a_derived_name_is_refused(claim, message):
    with pytest.raises(InputError, match=message):
        read(claim)


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ("f*(1 + y) <= (1 + y)f", "x^2*(1 + y) <= (1 + y)*x^2"),
        ("2one-round <= 1.5lap-kl", "2*d <= 3/2*k/n"),
        ("f-x <= f-1", "x^2 - x <= x^2 - 1"),
        ("f-y <= f-exp(y)", "x^2 - y <= x^2 - exp(y)"),
        ("lap-kl-lap-gap <= lap-kl-k", "k/n - n <= k/n - k"),
        ("x-y <= a-b", "x - y <= a - b"),
        ("later-1 <= lap; later < lap", "later - 1 <= lap"),
    ],
)
def test_a_difference_or_a_product_is_still_one(line, meaning):
    assert read(*line.split(";")) == meaning
