"""Statements as people type them."""

from fractions import Fraction

import pytest

from ada_verify import InputError
from ada_verify.kernel.syntax import PI, Phi, equal, exp, integer, log, reals, sqrt
from ada_verify.kernel.terms import as_term, subterms
from ada_verify.notation.reading.parser import parse
from ada_verify.notation.reading.statements import read_statement

x, y, k = reals("x y k")


def claim(text):
    return read_statement(text).conclusion


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("x - y - 1 <= x/y/2", (x - y) - 1 <= (x / y) / 2),
        ("-x^2 < 2^-x", -(x**2) < 2 ** (-x)),
        ("x^y^2 >= 1 + 2*x", 1 + 2 * x <= x ** (y**2)),
        ("-2^x < (-2)^x", -(2**x) < (-2) ** x),
        ("-x/2 = 0.1", equal(-(x / 2), Fraction(1, 10))),
        ("x <= 1e-12", x <= Fraction(1, 10**12)),
        ("0 < x <= 1", (x > 0) & (x <= 1)),
        ("x != y or x > 0 and y > 0", ~equal(x, y) | ((x > 0) & (y > 0))),
        ("e^x > e*pi", exp(1) * PI < exp(x)),
        ("x^(1/2) < x^-2", sqrt(x) < 1 / x**2),
        ("x/x = 0*log(x)", equal(x / x, 0 * log(x))),
        ("Phi(x) <= 1/0", Phi(x) <= as_term(1) / 0),
    ],
)
def test_meaning(text, meaning):
    assert claim(text) == meaning


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("ln(x) ≤ x − 1", "log(x) <= x - 1"),
        ("log x <= x - 1", "log(x) <= x - 1"),
        ("sqrt(2 log 2k) <= 2 sqrt(log k)", "sqrt(2*log(2*k)) <= 2*sqrt(log(k))"),
        ("x log x ≥ -1/e", "x*log(x) >= -1/e"),
        ("p(1 - p) <= 2(x + 1)(x - 1)", "p*(1 - p) <= 2*(x + 1)*(x - 1)"),
        ("x² + x⁻¹ ≥ 2·√x × π", "x^2 + 1/x >= 2*sqrt(x)*pi"),
        ("x**2 == 2e^x", "x^2 = 2*exp(x)"),
        ("2|x| >= ||x| - |y||", "2*abs(x) >= abs(abs(x) - abs(y))"),
        ("⌊x⌋ ≤ ⌈x⌉", "floor(x) <= ceil(x)"),
        ("x in (0, 1]", "0 < x <= 1"),
        ("x ∈ [0, ∞)", "0 <= x"),
        ("-inf < x < 1", "x < 1"),
        ("2ⁿ⁺¹ > e⁻ˣ + x²⁻¹ + x¹ᐟ²", "2^(n + 1) > exp(-x) + x^(2 - 1) + sqrt(x)"),
        ("x₁x₂ <= xᵢ² + log₂(y)", "x_1*x_2 <= x_i^2 + log2(y)"),
        ("½x + x^½ < 1/⅓", "0.5*x + sqrt(x) < 3"),
        ("log 2π < 2 eps n", "log(2*pi) < 2*eps*n"),
        ("x in [1,500] and max(0,1-x) < 1", "1 <= x <= 500 and max(0, 1 - x) < 1"),
        ("x in [0, infty)", "x >= 0"),
        ("|x||y| <= |x|y", "abs(x)*abs(y) <= abs(x)*y"),
        ("x^2(1-x) < x^2/2 + e^-x/x", "(x^2)*(1 - x) < (x^2)/2 + exp(-x)/x"),
        ("\u00a0Exp(x)\t<=\nMax(x, .5, 1_000)", "exp(x) <= max(max(x, 0.5), 1000)"),
        ("1 - Φ(ϵ) < 2*[ϵ + 1]", "1 - Phi(ε) < 2*(ε + 1)"),
    ],
)
def test_other_spellings(typed, clean):
    assert claim(typed) == claim(clean)


def test_names_that_other_systems_reserve_are_variables():
    names = ["beta", "gamma", "lambda", "N", "S", "E", "I", "phi", "x_1", "import"]
    assert sorted(name for name, _ in claim(f"{' + '.join(names)} > e + pi").free) == sorted(names)


def test_commas_part_conditions():
    assert read_statement("x < y", "0<x<1,0<y, k > 1, 2 > y").given == (x > 0, x < 1, y > 0, k > 1, y < 2)


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        ("e^2 <= e", "0 < e < 1", "e is a constant"),
        ("pi*(1 - pi) >= 0", "pi in [0, 1]", "pi is a constant"),
        ("ε^2 <= ε", "0 < eps < 1", "spell them alike"),
        ("ω > 0", "omega > 1", "spell them alike"),
        ("N > 0", "n >= 1", "spell them alike"),
        ("neps > 0", "n > 0, eps > 0", r"write n\*eps"),
        ("gamma(x) > 0", "gamma > 0", "unknown function 'gamma'"),
        ("x > 0", "0 < 0,5*x < 1", "0,5 is ambiguous"),
    ],
)
def test_conditions_that_show_a_slip_are_refused(text, given, message):
    with pytest.raises(InputError, match=message):
        read_statement(text, given)


def test_conditions_may_come_in_any_order():
    statement = read_statement("y > k", ["y > log(x)", "x > 1"], "k")
    assert statement.given == (integer(k), x > 1, y > log(x))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x + 1", "must compare two things"),
        ("x <= 0,5", "decimals take a point"),
        ("x <=", "ends too soon"),
        ("log(x <= 1", "not closed"),
        ("x) <= 1", "not opened"),
        ("x =< 1", "unexpected '<' after 'x ='"),
        ("(x < 1) + 1 > 0", "a comparison stands where a number should"),
        ("sin(x) <= 1", "unknown function 'sin'"),
        ("sin x <= 1", "'sin' is not understood"),
        ("logx <= x", "logx looks like a function"),
        ("log_2 x <= x", "log_2 looks like a function"),
        ("x > 0 if y > 0", "'if' is not understood"),
        ("0 < p, q < 1", "its own comparison"),
        ("0 < x, y, z < 1", "its own comparison"),
        ("sqr(x) <= 1", "did you mean 'sqrt'"),
        ("log(x, 2) <= 1", "log takes one argument"),
        ("max(x) <= 1", "two or more"),
        ("1/2x < 1", "ambiguous"),
        ("e^2x < 1", "ambiguous"),
        ("log 1/x < 1", "in brackets"),
        ("max(x, 1,000) > 999", "1,000 is ambiguous"),
        ("x^2 > 0, x > 0", "comma in the claim"),
        ("1½ < 2", "no operator"),
        ("e^-½x < 1", "ambiguous"),
        ("eˣ² > 0", "no operator"),
        ("xₙ₊₁ > 0", "subscript"),
        ("√2x > 0", "in brackets"),
        ("log 2*x > 0", "in brackets"),
        ("x^1/2 > 0", "ambiguous"),
        ("2*e^-x^2/2 <= 1", "ambiguous"),
        ("e^-2(x + 1) < 1", "ambiguous"),
        ("E[x^2] >= E[x^1]^2", "unknown function 'E'"),
        ("x[1] + x[2] > x", "write x_1"),
        ("f(1) > f", "unknown function 'f'"),
        ("x[i] > x", "write x_i"),
        ("[x] <= x", "floor"),
        ("|a + 2|b| - c| >= 0", "paired in two ways"),
        ("a != b != c", "ambiguous"),
        ("x squared >= 0", "'squared' is not understood"),
        ("xe^x >= x", r"write x\*e"),
        ("xlogx >= -1", "looks like a function"),
        ("x2 + 1 >= 2x", r"write x\^2"),
        ("1.5x10^3 > 1", r"write 1.5\*10"),
        ("Pi > 3", "write pi"),
        ("PHI(x) > 0", "unknown function"),
        ("phi(1 - phi) <= 1/4", "both a function and a variable"),
        ("x < 1 000", "no operator"),
        ("2xy <= x^2 + y^2", r"write x\*y"),
        ("n!! > 0", "double factorial"),
        ("x + inf > 0", "only end a range"),
        ("__import__('os').getcwd() > 0", "unexpected '_'"),
        ("x < 1e999999999", "exponent may be at most"),
        ("x + " * 600 + "1 > 0", "the limit is 2,000"),
        ("(" * 900 + "x" + ")" * 900 + " > 0", "100 deep"),
        ("phi(" * 90 + "x" + ")" * 90 + " > 0", "100 deep"),
        ("max(" + "x," * 900 + "1) > 0", "100 deep"),
        ("-" * 1900 + "x > 0", "100 deep"),
        ("cosh(" * 40 + "x" + ")" * 40 + " > 0", "2,000 operations"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_gets_one_clear_line(text, message):
    with pytest.raises(InputError, match=message) as raised:
        read_statement(text)
    assert "\n" not in str(raised.value)
    assert len(str(raised.value)) < 300


def of_size(operations):
    """A claim with exactly this many operations, numbers and variables, once its cosh is written out."""
    number = parse("cosh(" * 8 + "x" + ")" * 8, "number").term
    missing = operations - len(list(subterms(number))) - 2
    return "cosh(" * 8 + "x" + ")" * 8 + " > " + "-" * (missing % 2) + balanced(missing // 2 + 1)


def balanced(count):
    return "x" if count == 1 else f"({balanced(count // 2)}+{balanced(count - count // 2)})"


@pytest.mark.parametrize(
    ("write", "limit", "message"),
    [
        (lambda size: f"x < 1e{size}", 1000, "at most 1000"),
        (lambda size: "+".join(f"x_{each}" for each in range(size)) + " > 0", 20, "the limit is 20"),
        (lambda size: "x > 0".ljust(size), 2000, "the limit is 2,000"),
        (of_size, 2000, "2,000 operations"),
    ],
)
def test_a_limit_is_met_exactly(write, limit, message):
    assert read_statement(write(limit)).conclusion.op == "lt"
    with pytest.raises(InputError, match=message):
        read_statement(write(limit + 1))


def test_an_integer_must_be_a_variable_of_the_statement():
    with pytest.raises(InputError, match="unknown integer variable 'N'; did you mean 'n'"):
        read_statement("n^2 >= n", integers=["N"])
