"""The statement is trusted, so its parts are evaluated in small models and compared with their meaning."""

from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from ada_verify.symbolic.stateful import definitions
from ada_verify.symbolic.variables import S
from finite_model import Model
from flint import arb, fmpq
from verify_specimens import correct, varied

from ada_verify.kernel.notions import image
from ada_verify.kernel.sorts import REAL, distributions, functions, pairs
from ada_verify.kernel.syntax import discrete, expect, fn, pair, reals
from ada_verify.kernel.terms import as_term, head_unfolded, variable
from ada_verify.notation import text
from ada_verify.verifying.program import PrivacyClaim
from ada_verify.verifying.proof import statement
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.scope import scope_of

HOLDOUT = scope_of({"threshold": 0.125, "sigma": 0.0625, "budget": 2}, ["n >= 2"], "floor(n/2)")
LAPLACE = scope_of({"scale": 0.25}, ["scale > 0"])
a, b, r = reals("a b r")


def flat(nested):
    return [nested[0], *flat(nested[1])] if isinstance(nested, tuple) else []


def nest(numbers):
    return (numbers[0], nest(numbers[1:])) if numbers else True


def test_a_round_does_what_the_one_path_that_applies_does():
    program, random, met = read_class(correct.Thresholdout, HOLDOUT), Random(0), set()
    state, _ = statement.list_variable("s", [field.variable for field in program.state])
    query = variable("q", statement.mechanism(program, S).sort.args[1].args[0])
    outcome = statement.mechanism(program, S)(state, query).args[1]
    for _ in range(60):
        sample = [fmpq(random.randint(0, 4), 4) for _ in range(5)]
        fields = {field.variable.label: fmpq(random.randint(0, 3), 2) for field in program.state}
        noises = {draw.noise.label: fmpq(random.randint(-4, 4), 3) for draw in program.draws}
        halves = sum(sample[:2]) / 2, sum(sample[2:]) / 3
        means = {block.mean.label: halves[block.low != as_term(0)] for block in program.blocks}
        on_paths = Model({"n": fmpq(5), **fields, **noises, **means})
        (path,) = [path for path in program.paths if all(map(on_paths, path.conditions))]
        given = {
            "n": fmpq(5),
            "s": nest([*fields.values()]),
            "q": lambda x: x,
            "S": lambda i, s=sample: s[int(i)],
        }
        after, shown = Model(given)(outcome)(nest([*noises.values()]))
        assert flat(after) == [on_paths(path.after[field.variable]) for field in program.state]
        assert flat(shown) == [path.tag, *map(on_paths, path.numbers), 0][:2]
        met.add(path.conditions)
    assert len(met) == len(program.paths)


def test_each_draw_has_its_own_family_and_scale_in_order():
    program = read_class(varied.TwoNoisesAdded, LAPLACE)
    assert text(statement.noise(program.draws)) == (
        "independent_draws(laplace_noise(scale), independent_draws(normal_noise(0.1), certain(true)))"
    )


@pytest.mark.parametrize(
    ("scope", "claim", "head", "last"),
    [
        (LAPLACE, PrivacyClaim(epsilon=a), "private", "n, a, 0)"),
        (LAPLACE, PrivacyClaim(epsilon=a, delta=b), "private", "n, a, b)"),
        (LAPLACE, PrivacyClaim(rho=a), "concentrated_from", "n, 0, a)"),
        (HOLDOUT, PrivacyClaim(epsilon=a), "private_from", "n, floor(n/2), a, 0)"),
        (HOLDOUT, PrivacyClaim(rho=a), "concentrated_from", "n, floor(n/2), a)"),
    ],
)
def test_the_statement_says_the_claim_of_k_rounds_against_any_analyst(scope, claim, head, last):
    program = read_class(correct.Laplace if scope is LAPLACE else correct.Thresholdout, scope)
    stated = statement.privacy_statement(program, claim)
    assert stated.given == program.given
    assert text(stated.conclusion).startswith(f"{head}(S -> dialogue(A, ")
    assert text(stated.conclusion).endswith(f", k), {last}")
    assert {name for name, _ in stated.conclusion.free} <= {"A", "n", "k", "scale", "a", "b"}


@pytest.mark.parametrize("claim", [PrivacyClaim(), PrivacyClaim(delta=a), PrivacyClaim(epsilon=a, rho=b)])
def test_a_claim_must_have_one_form(claim):
    with pytest.raises(ValueError, match="a claim is"):
        statement.privacy_statement(read_class(correct.Laplace, LAPLACE), claim)


@pytest.mark.parametrize(
    "conditions",
    [
        [[a < b]],
        [[], []],
        [[a < b], [a < b]],
        [[a < b], [b < a]],
        [[a < b], [~(a < b), a < r]],
        [[a < b], [~(a < b)], []],
    ],
)
def test_paths_that_leave_a_gap_or_overlap_are_refused(conditions):
    (path,) = read_class(correct.Laplace, LAPLACE).paths
    paths = [replace(path, conditions=tuple(each)) for each in conditions]
    with pytest.raises(ValueError, match="not a decision tree"):
        statement.by_path(paths, [*map(as_term, range(len(paths)))])


def test_a_dialogue_keeps_its_state_hidden_and_lets_the_analyst_adapt():
    """The state starts as a coin and adds up the queries. An answer is the old state plus a coin."""
    coin, s, q = discrete(2, fn(r, (1 + r) / 3)), *reals("s q")
    t = variable("t", functions(REAL, pairs(REAL, REAL)))
    analyst = variable("A", functions(REAL, t.sort, distributions(REAL)))
    played = definitions.dialogue(analyst, coin, fn([s, q], image(coin, fn(r, pair(s + q, s + r)))), 2)

    def asks(round_):
        return lambda past: [(fmpq(10) if round_ == 0 else 100 + past(fmpq(0))[1], fmpq(1))]

    law, expected, mass = Counter(), Counter(), [fmpq(1, 3), fmpq(2, 3)]
    for transcript, chance in Model({"A": asks})(played):
        law[transcript(fmpq(0)), transcript(fmpq(1))] += chance
    for start, one, two in product((0, 1), repeat=3):
        rounds = (10, start + one), (100 + start + one, start + 10 + two)
        expected[tuple(tuple(map(fmpq, each)) for each in rounds)] += mass[start] * mass[one] * mass[two]
    assert law == expected


def test_the_noises_have_the_scales_that_numpy_gives_them():
    variance = Model({})(expect(r, definitions.normal_noise(3), r**2))
    assert abs(variance - 9) < 1e-12
    assert (
        text(head_unfolded(definitions.laplace_noise(b))) == "image(density(r -> exp(-abs(r))/2), r -> b*r)"
    )


@pytest.mark.parametrize("order", [fmpq(3, 2), fmpq(2), fmpq(5)])
def test_the_renyi_divergence_by_bounded_functions_is_the_usual_one(order):
    one, other = [fmpq(1, 2), fmpq(1, 3), fmpq(1, 6)], [fmpq(1, 5), fmpq(1, 5), fmpq(3, 5)]
    losses = [arb(p / q).log() for p, q in zip(one, other, strict=True)]
    usual = sum(q * (order * loss).exp() for q, loss in zip(other, losses, strict=True)).log() / (order - 1)
    laws = [variable(name, distributions(REAL)) for name in "DQ"]
    tests = [lambda y: (losses[int(y)] + 2) / 4, lambda y: y / 2, lambda y: fmpq(int(y == 1))]
    ranges = {"phi": tests, "u": [fmpq(-2), fmpq(0), fmpq(1)], "c": [fmpq(4), fmpq(-1), fmpq(1, 2)]}

    def is_within(bound):
        masses = {
            name: [*zip(map(fmpq, range(3)), law, strict=True)] for name, law in (("D", one), ("Q", other))
        }
        return Model({**masses, "a": order, "b": bound}, ranges)(definitions.renyi_close(*laws, a, b))

    assert is_within(usual * 1.001)
    assert not is_within(usual * 0.999)
