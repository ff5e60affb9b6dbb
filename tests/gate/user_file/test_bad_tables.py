"""Each faulty table is refused with its cause."""

import pytest
from written_tables import AUDIT, MECHANISM, OPTIMUM, statement

from ada_verify import InputError

slow = pytest.mark.slow


TARGET = 'target = "laplace"\nn = 20\nk = 4\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[derive]]\nname = "a"\nminimise = "x^2"\n', "minimise or maximise with over"),
        (OPTIMUM.replace('over = "x"', 'over = "y"'), "unknown variable to optimise over"),
        (OPTIMUM + statement("a", "x > 0", uses=["best(z = 1)"]), "unknown variable of best"),
        (OPTIMUM + statement("b", "sum(best, a, -1, -1) = -1"), "only under its own conditions"),
        (OPTIMUM + OPTIMUM.replace('"best"', '"best_at"'), "has a meaning in formulas already"),
        (MECHANISM + "nois = 1", "mechanism 1: unknown key 'nois'"),
        (MECHANISM.replace("Laplace(0, b)", "b"), "a distribution is needed"),
        (MECHANISM + 'target = "laplace"', "needs n and k"),
        (MECHANISM + TARGET, "b has no value"),
        (MECHANISM + TARGET + "params = { b = -1 }", "break the condition b > 0"),
        (MECHANISM + statement("m-kl", "1 < 2"), "has this name"),
        (MECHANISM + statement("a", "m-rho <= 1"), "unknown name 'm-rho'"),
        (statement("a", "best <= 1") + OPTIMUM, "must come before"),
        (MECHANISM + AUDIT + 'kl = "m-rho"', "unknown name 'm-rho'"),
        (OPTIMUM + AUDIT + 'kl = "best(k + 1)"', "takes no argument"),
        (statement("a\nb  proved", "1 < 0"), "control character"),
        (
            statement("a", "x > 0", expect="refuted") + statement("b", "x > 1", uses="a"),
            "expected to be refuted",
        ),
        (statement("a", "x > 0", expect="false"), "expect: Input should be 'proved' or 'refuted'"),
        (statement("a", "x > 0", assumed=True, hints="x > 1"), "has no hints"),
        (statement("a", "x > 0", hints="x >"), "cannot read 'x >'"),
        (
            statement("a", "y_1 >= 0", assumed=True) + statement("b", "sum(y_i, i, 1, 1) >= 0", uses=["a"]),
            "no term of the sequence y",
        ),
        ('[[statement]]\nname = "a"\nclaim = "x \\le 1"', "single quotes"),
        (AUDIT + 'kl = "k*c"', "c has no value"),
        (AUDIT + "kl = 1\nclals = 1", "unknown key 'clals'"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_tables(checked, text, message):
    with pytest.raises(InputError, match=message):
        checked(text)
