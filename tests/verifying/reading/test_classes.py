"""Code as people write it comes out as the paths that it has. Each reading is replayed too."""

import dataclasses

import pytest
from verify_specimens.correct import Budgeted, Laplace, Sparse1

from ada_verify.errors import InputError
from ada_verify.notation import text
from ada_verify.verifying.program import N
from ada_verify.verifying.reading import formulas, operators
from ada_verify.verifying.reading.classes import read_and_replay, read_class
from ada_verify.verifying.reading.scope import scope_of
from ada_verify.verifying.reading.values import Unreadable
from ada_verify.verifying.reading.walk import Walk

SCALE = scope_of({"scale": 0.25}, ["scale > 0"])


def answers(program):
    return [
        (path.shape, *map(text, path.numbers[: len(path.numbers) - path.sources])) for path in program.paths
    ]


@pytest.mark.parametrize(
    "mean",
    [
        "np.mean(query(self.sample))",
        "float(np.average(query(self.sample), axis=0))",
        "query(self.sample).sum() / len(self.sample)",
        "sum(query(self.sample)) / self.sample.shape[0]",
        "math.fsum(query(self.sample[:])) / query(self.sample).size",
        "np.clip(np.asarray(query(self.sample), dtype=float), 0.0, 1.0).mean().item()",
        "query(np.array(self.sample).copy()).astype(np.float64).clip(0, 1).mean()",
    ],
)
def test_ways_to_write_the_mean(written, mean):
    assert answers(read_class(written(f"return {mean} + noise"), SCALE)) == [("float", "mean + noise1")]


@pytest.mark.parametrize(
    ("noisy", "family", "scale"),
    [
        ("mean + self.scale * self.rng.laplace()", "laplace", "scale"),
        ("mean + self.rng.standard_normal() * self.scale / 2", "normal", "scale/2"),
        ("self.rng.normal(loc=mean, scale=math.sqrt(self.scale))", "normal", "sqrt(scale)"),
        ("mean + 2 * self.rng.laplace(scale=self.scale, size=None)", "laplace", "2*scale"),
        ("mean + np.random.default_rng(self.rng).normal(0, self.scale**2)", "normal", "scale^2"),
    ],
)
def test_ways_to_draw_noise(written, noisy, family, scale):
    program = read_class(written(f"return {noisy}"), SCALE)
    assert answers(program) == [("float", "mean + noise1")]
    assert [(draw.family, text(draw.scale)) for draw in program.draws] == [(family, scale)]


@pytest.mark.parametrize("answer", ["mean + 2 * noise, noise", "mean * noise", "mean + -2 * noise"])
def test_a_factor_that_is_not_the_same_positive_constant_throughout_stays(written, answer):
    assert [text(draw.scale) for draw in read_class(written(f"return {answer}"), SCALE).draws] == ["scale"]


@pytest.mark.parametrize(
    ("statistic", "shape", "number", "entry"),
    [
        ("(values > 0.5).sum()", "int", "n*mean", "1[query value > 1/2]"),
        ("np.count_nonzero(0.5 < values)", "int", "n*mean", "1[query value > 1/2]"),
        ("(values**2).mean()", "float", "mean", "query value^2"),
        ("np.clip(values, 0.25, 0.75).mean()", "float", "1/4 + 1/2*mean", None),
        ("np.mean(2 * values - 1)", "float", "-1 + 2*mean", None),
        ("abs(values - 0.5).mean()", "float", "1/2*mean", None),
    ],
)
def test_an_array_made_from_the_values_is_a_query_stretched(written, statistic, shape, number, entry):
    program = read_class(written(f"values = query(self.sample)\nreturn {statistic}"), SCALE)
    assert answers(program) == [(shape, number)]
    assert entry in (None, text(program.blocks[0].entry))


def test_two_draws_on_one_path_are_two_variables(written):
    program = read_class(written("return noise - self.rng.laplace(0, self.scale)"), SCALE)
    assert answers(program) == [("float", "noise1 - noise2")]


def test_answers_of_different_types_have_different_tags(written):
    answer = "\n".join(
        f"if mean < 0.{i + 2}: return {x}" for i, x in enumerate(["0", "0.0", "False", "'0'", "()"])
    )
    program = read_class(written(answer), SCALE)
    assert [path.shape for path in program.paths] == ["int", "float", "False", "'0'", "()", "None"]
    assert len({path.tag for path in program.paths}) == 6


def test_the_type_of_a_clipped_answer_splits_its_path_unless_it_is_converted(written):
    clipped = "min(1, max(0, mean + noise))"
    assert {path.shape for path in read_class(written(f"return {clipped}"), SCALE).paths} == {"int", "float"}
    assert len(read_class(written(f"return float({clipped})"), SCALE).paths) == 1


def test_the_type_of_an_attribute_is_state_if_an_answer_shows_it(written):
    answer = "last, self.last = self.last, (0.0 if mean > 0.5 else 0)\nreturn last"
    program = read_class(written(answer, init="self.last = 0"), SCALE)
    assert [field.variable.label for field in program.state] == ["self.last", "self.last.is_float"]


def test_numbers_in_texts_dicts_and_exceptions_are_part_of_the_answer(written):
    answer = """
        if mean > 0.5:
            raise Spent(f"the mean is {mean:.2f}")
        return {"value": noise, "status": "ok"}
    """
    program = read_class(written(answer, top="class Spent(RuntimeError):\n    'No budget.'"), SCALE)
    assert answers(program) == [
        ("raise Spent(f'the mean is {float}')", "mean"),
        ("{'value': float, 'status': 'ok'}", "noise1"),
    ]


@pytest.mark.parametrize(
    "message", ["'{} is {:.1f}'.format('it', mean)", "'%s is %.1f' % ('it', mean)", "'it is ' + str(mean)"]
)
def test_other_ways_to_put_a_number_in_a_text(written, message):
    assert answers(read_class(written(f"return {message}"), SCALE)) == [("f'it is {float}'", "mean")]


def test_infinity_may_start_a_maximum_or_end_a_range(written):
    answer = """
        best, other = -math.inf, float("-inf")
        if noise > best and self.scale < np.inf and "a" in {"a", "b"}:
            return max(other, mean + noise)
    """
    assert answers(read_class(written(answer), SCALE)) == [("float", "mean + noise1")]


def test_a_private_attribute_belongs_to_its_class(written):
    program = read_class(written("return self.__x", init="self.__x = 1\nself._Mechanism__x = 2"), SCALE)
    assert answers(program) == [("int", "2")]


def test_helpers_properties_and_constants_of_the_class(written):
    members = """
        LIMIT: int = 3
        used = 0

        @property
        def left(self):
            return self.LIMIT - self.used

        @staticmethod
        def plus(a, *others, times=1):
            return times * (a + sum(others))

        @classmethod
        def limit(cls):
            return cls.LIMIT

        def __repr__(self):
            return repr(self.sample)
    """
    answer = """
        if not 0 < self.left <= Mechanism.limit():
            return None
        self.used += 1
        return self.plus(mean, noise, **{"times": 2})
    """
    program, met = read_and_replay(written(answer, members=members), SCALE)
    assert answers(program) == [("float", "2*(mean + noise1)"), ("None",), ("None",)]
    assert met == {0, 2}


def test_an_attribute_may_hold_none_a_text_or_a_number(written):
    answer = """
        if self.bar is None:
            self.bar, self.mode = noise, "running"
        elif self.mode == "running" and mean > self.bar:
            self.mode = "done"
        return self.mode
    """
    program, met = read_and_replay(written(answer, init="self.bar, self.mode = None, 'new'"), SCALE)
    assert {program.paths[place].shape for place in met} == {"'running'", "'done'"}


def test_an_attribute_that_no_answer_depends_on_is_not_state(written):
    answer = "self.calls += 1\nself.last = mean\nreturn mean + noise"
    assert read_class(written(answer, init="self.calls = 0"), SCALE).state == ()


def test_loops_over_fixed_lists(written):
    answer = """
        for place, (low, name) in enumerate([(0.75, "high"), (0.25, "middle")]):
            if mean + noise < low:
                continue
            return place, name
        else:
            return int(np.argmax([grade * noise for grade in (1, 2)])), "low"
    """
    program, met = read_and_replay(written(answer), SCALE)
    assert len(met) == len(program.paths) == 4


@pytest.mark.parametrize(
    "formula",
    [
        "round(x), round(x, 1), np.round(x), int(x), math.floor(x), math.ceil(x), np.floor(x)",
        "x // 0.25, x % 0.3, -x, +x, abs(x), x**3, np.sqrt(abs(x)), np.minimum(x, 1), np.clip(x, None, 1)",
        "round(2.5), round(3.5), round(len(self.sample) / 8), round(self.scale, 1), 2 ** min(9, self.scale)",
        "x or 1, x and None, 1 + (x > 0), x == None, x in (1, 2), isinstance(x, (int, float))",
    ],
)
def test_functions_of_numbers_agree_with_real_runs(written, formula):
    assert read_and_replay(written(f"x = mean + 8 * noise\nreturn {formula}"), SCALE)[1]


def test_checks_in_init_become_conditions_and_its_branches_become_formulas(written):
    init = """
        if not 0 < scale < 1:
            raise ValueError("bad scale: {}".format(scale))
        assert len(sample) >= 4
        self.scale = scale if len(sample) > 100 else 2 * scale
        self.sample = sample[-4:]
    """
    program = read_class(written(init=init), scope_of({"scale": 0.25}, ["scale != 7"]))
    assert {"scale > 0", "scale < 1", "n >= 4"} <= set(map(text, program.given))
    assert program.draws[0].scale.op == "if"
    assert [(text(block.low), block.high) for block in program.blocks] == [("n - 4", N)]


@dataclasses.dataclass
class Declared:
    sample: object
    rng: object
    scale: float = 1.0
    used: int = dataclasses.field(default=0, init=False)

    def __post_init__(self):
        self.draw = self.rng.laplace

    def answer(self, query):
        return self.draw(query(self.sample).mean(), self.scale)


def test_a_dataclass_is_read():
    assert answers(read_class(Declared, SCALE)) == [("float", "mean + noise1")]


def test_the_example_satisfies_the_conditions_on_the_sizes():
    program = read_class(Laplace, scope_of({"scale": 0.25}, ["n*scale > 500"], public=50))
    assert program.example[N].label == 2001


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"given": ["scael > 0"]}, "did you mean 'scale'"),
        ({"given": ["scale > 1"]}, "must satisfy scale > 1"),
        ({"given": ["n < 1"]}, "found no n"),
        ({"public": "n/2"}, "public must be a whole number"),
        ({"public": 12, "n": 12}, "found no n"),
        ({"n": 0}, "n must be a whole number"),
    ],
)
def test_a_bad_scope_is_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        scope_of({"scale": 0.25}, **options)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("n//2", "floor(n/2)"),
        ("1/(n - n // 2)", "1/(n - floor(n/2))"),
        ("k/(n//2*scale)", "k/(floor(n/2)*scale)"),
    ],
)
def test_a_formula_may_halve_n_as_the_code_does(typed, meant):
    assert SCALE.formula(typed) == SCALE.formula(meant)


@pytest.mark.parametrize(
    "typed", ["3*n//2", "-n//2", "n//2^2", "n//2**2", "n//2.5", "2^-n//2", "1e-3//2", "2n//3"]
)
def test_other_floor_divisions_are_not_guessed_at(typed):
    with pytest.raises(InputError):
        SCALE.formula(typed)


def test_parameters_that_init_turns_away_are_bad_input():
    with pytest.raises(InputError, match="__init__ raises at"):
        read_class(Sparse1, scope_of({"epsilon": -1.0, "threshold": 0.5, "cutoff": 1}))


@pytest.mark.parametrize(
    ("table", "entry", "wrong"),
    [
        (operators._PLAIN, operators.ast.Add, "sub"),
        (operators._PLAIN, operators.ast.Mult, "add"),
        (operators._COMPARISONS, operators.ast.GtE, operators.operator.gt),
    ],
)
def test_the_replay_catches_a_fault_planted_in_the_reader(monkeypatch, table, entry, wrong):
    monkeypatch.setitem(table, entry, wrong)
    with pytest.raises(Unreadable, match="a real call"):
        read_class(Sparse1, scope_of({"epsilon": 2.0, "threshold": 0.5, "cutoff": 3}))


def test_the_replay_catches_a_wrong_type(monkeypatch, written):
    monkeypatch.setattr(formulas, "ZERO", formulas.ONE)
    with pytest.raises(Unreadable, match="a real call"):
        read_class(written("return int(noise)"), SCALE)


def test_the_replay_catches_noise_that_floating_point_swallows(written):
    with pytest.raises(Unreadable, match="look for rounding"):
        read_class(written("return mean + (noise + 1e20 - 1e20)"), SCALE)


@pytest.mark.parametrize(
    "answer",
    [
        "return mean * math.ceil(0.07 * len(self.sample))",
        "return mean if np.maximum(len(self.sample), 1) ** 8 < 0 else 0.0",
        "if mean > 0.5:\n    math.exp(3 * len(self.sample))",
        "return 2.0 ** (3 * len(self.sample)) if mean > 0.5 else 0.0",
        "if mean > 0.5:\n    np.log(len(self.sample) ** 8)",
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_the_replay_too_catches_rounding_and_overflow_at_other_sizes(monkeypatch, written, answer):
    monkeypatch.setattr(Walk, "note", lambda *_: None)  # The reading then checks no number.
    with pytest.raises(Unreadable, match=r"at n = \d+00, a real call"):
        read_class(written(answer), SCALE)


def test_a_raise_from_none_is_another_answer(written):
    answer = "if mean > 0.5:\n    raise ValueError('no') from None\nraise ValueError('no')"
    assert [path.tag for path in read_class(written(answer), SCALE).paths] == [0, 1]


def test_infinity_may_be_kept_as_state(written):
    answer = "if noise > self.best + 0.5:\n    self.best = noise\nreturn self.best"
    assert len(read_and_replay(written(answer, init="self.best = -math.inf"), SCALE)[1]) == 3


def test_a_budget_may_run_out_early_in_floating_point_but_not_late(written):
    # In floats, 0.1 + 0.1 + 0.1 is above 0.3, and ten times 0.1 adds up to less than 1.
    read_class(Budgeted, scope_of({"epsilon": 0.3, "each": 0.1}))
    late = written(
        "if self.spent >= 1:\n    return None\nself.spent += 0.1\nreturn mean + noise", "self.spent = 0"
    )
    with pytest.raises(Unreadable, match="keep count in whole numbers"):
        read_class(late, SCALE)
