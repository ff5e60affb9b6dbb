"""Each way in which Python could do more than its paths say is refused, at the line that does it."""

import linecache
from pathlib import Path

import pytest

from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.scope import scope_of
from ada_verify.verifying.reading.values import Unreadable

# No replay takes this branch, so only the reading can refuse what is in it.
RARELY = "if noise > 1e6:\n    {}\nreturn mean + noise"


def rarely(statement, **parts):
    return {"answer": RARELY.format(statement), **parts}


# The danger, the code, a part of the message, and a part of the line that is blamed.
DANGERS = {
    "aliasing": [
        (rarely("self.log.append(mean)", init="self.log = []"), "no list or dict may change", "append"),
        (rarely("self.log[0] = mean", init="self.log = [0]"), "only local names", "log[0]"),
        (rarely("self.log[0] += 1", init="self.log = [0]"), "only local names", "log[0]"),
        (rarely("self.log += [mean]", init="self.log = []"), "needs a number", "log +="),
        (rarely("self.rng.seen = mean"), "only local names", "seen"),
        (rarely("Base.seen = mean"), "only local names", "seen"),
        (rarely("query.seen = mean"), "only local names", "seen"),
        (rarely("return self.table", init="self.table = {'a': 1}"), "could change", "self.table"),
        (rarely("return 1, self.both[0]", init="self.both = ([1], 2)"), "could change", "both"),
        ({"init": "self.both = (rng.laplace(), 1)"}, "may hold only", "both"),
        (rarely("return self.later"), "before it is set", "later"),
        (rarely("_Mechanism__x = 0; return [_Mechanism__x for __x in (mean,)]"), "only local", "__x"),
        (rarely("a = [0]; return a, a"), "could change", "a, a"),
        (rarely("[0 for self.a, self in [(1, 2)]]"), "only local names", "self.a"),
        (rarely("del self.scale"), "not read", "del"),
    ],
    "globals, output and other generators": [
        (rarely("return SEEN[0]", top="SEEN = [0]"), "type list", "SEEN[0]"),
        (rarely("global LAST"), "global is not read", "global"),
        ({"answer": "if False:\n    global LAST\nLAST = mean"}, "global is not read", "global"),
        (rarely("print(mean)"), "call of print", "print"),
        (rarely("logging.info(mean)", top="import logging"), "call of info", "info"),
        (rarely("return np.random.laplace()"), "call of laplace", "random"),
        (rarely("return np.random.default_rng(0).normal()"), "another generator", "default_rng"),
        (rarely("return random.gauss(0, 1)", top="import random"), "call of gauss", "gauss"),
        (rarely("return self.rng.uniform()"), "rng.uniform", "uniform"),
        (rarely("return abs(mean)", top="abs = print"), "call of abs", "abs(mean)"),
        (rarely("return abs(mean)", top="def abs(x):\n    print(x)"), "call of print", "print"),
        (rarely("return KEY", top="class Key(str):\n    pass\nKEY = Key()"), "type Key", "KEY"),
    ],
    "hooks": [
        ({"members": "def __getattr__(self, name): ..."}, "__getattr__ changes", "__getattr__"),
        ({"members": "def __getattribute__(self, name): ..."}, "changes how", "__getattribute__"),
        ({"members": "def __del__(self): ..."}, "__del__ changes", "__del__"),
        ({"members": "def __new__(cls, *_): ..."}, "__new__ changes", ""),
        ({"members": "__slots__ = ()"}, "__slots__ changes", ""),
        (rarely("self.x = mean", members="x = property(len, print)"), "type property", "self.x"),
        (rarely("self.x = mean", members="@property\ndef x(self): ..."), "hides a method", "self.x"),
        (rarely("self.answer = 1"), "hides a method", "self.answer"),
        (rarely("self.__class__ = Base"), "special", "__class__"),
        (rarely("return self.__dict__"), "specially", "__dict__"),
        (
            rarely("self.f()", top="import functools", members="@functools.cache\ndef f(self): ..."),
            "type",
            "f()",
        ),
        (
            rarely(
                "self.f()",
                top="def wrap(f):\n    def g(s): f(s)\n    return g",
                members="@wrap\ndef f(s): ...",
            ),
            "closure",
            "def g",
        ),
        (rarely("yield mean"), "generator", "def answer"),
        (rarely("return (lambda: mean)()"), "not read", "lambda"),
        (
            rarely("raise Loud()", top="class Loud(Exception):\n    def __str__(s): ..."),
            "leave the exc",
            "Loud()",
        ),
    ],
    "exceptions": [
        ({"answer": "try:\n    return 1\nfinally:\n    pass"}, "try is not read", "try"),
        ({"answer": "assert mean < 1\nreturn noise"}, "assert that may fail", "assert"),
        ({"answer": "assert (noise := 0.0) == 0\nreturn noise"}, "has an effect", "assert"),
        (rarely("while True: pass"), "while loop", "while"),
        (rarely("with self: pass"), "not read", "with"),
        (rarely("raise SystemExit"), "raise an Exception", "SystemExit"),
        ({"answer": "if noise > 1e6:\n    late = 1\nreturn late"}, "before it is set", "return late"),
        ({"answer": "if False:\n    abs = 1\nreturn abs(noise)"}, "before it is set", "abs(noise)"),
        (rarely("return undefined"), "not defined", "undefined"),
        (rarely("return abs(x=mean)"), "with these arguments", "abs"),
        (rarely("return (1, 2)[2]"), "no such entry", "[2]"),
        (rarely("a, b = 1, 2, 3"), "one value each", "a, b"),
        (rarely("return f'{mean:d}'"), "plain formats", "mean:d"),
        (rarely("return '{} {}'.format(mean)"), "one {} for each", "format"),
        (rarely("return '%.٣f' % 1.0"), "for each value", "1.0"),
        (rarely("f()", top="def f(a=1): ...\nf.__defaults__ = 1, 2"), "more defaults", "def f"),
        (rarely("self.rng.laplace(0, -0.0)"), "may not be positive", "-0.0"),
        (rarely("return '%d%' % 1"), "for each value", "%d"),
        (rarely("return '%f' % None"), "plain formats", "%f"),
        (rarely("return 'a' + mean"), "plain formats", "'a'"),
        (rarely("return noise.item()"), ".item is not read", "item"),
        (rarely("return [1] in {}"), "needs a number", " in "),
        (rarely("return None < 1"), "needs a number", "None"),
        (rarely("return math.exp(2000 * mean)"), "overflows", "exp"),
        (rarely("return self.answer(query)"), "nest too deeply", "self.answer"),
        ({"init": "if rng.laplace() > 1e6:\n    raise ValueError"}, "whether __init__ raises", "raise"),
    ],
    "division": [
        (rarely("return 0 / mean"), "divisor may be 0", "0 / mean"),
        (rarely("return 1 // mean"), "divisor may be 0", "//"),
        (rarely("return 1 % (len(self.sample) - 20)"), "--given that implies n - 20 != 0", "%"),
        (rarely("return mean ** -1"), "such a power", "**"),
        (rarely("return math.sqrt(mean - 1)"), "root of a negative", "sqrt"),
        (rarely("return math.log(mean)"), "logarithm", "log"),
    ],
    "subsets": [
        (rarely("return 1 / self.sample.size"), "if they have columns", "size"),
        (rarely("return query(self.sample[:5]).mean()"), "--given that implies n >= 5", "[:5]"),
        (rarely("return query(self.sample[1:]).mean()"), "may be empty", "[1:]"),
        (rarely("return query(self.sample[-2:]).mean()"), "reach outside", "[-2:]"),
        (rarely("return query(self.sample[::2]).mean()"), "not read", "::2"),
        (rarely("return query(self.sample[: int(noise)]).mean()"), "ends of a slice", "int(noise)"),
        (rarely("return query(self.sample[self.sample > 3]).mean()"), "only through the mean", "> 3"),
        (rarely("return query(self.sample)[0]"), "single records", "[0]"),
        (rarely("return max(query(self.sample))"), "single records", "max"),
        (rarely("return query(self.sample).std()"), ".std is not read", "std"),
        (rarely("return self.sample.mean()"), "only the values of query", "sample.mean"),
        (rarely("return query(query(self.sample)).mean()"), "must be given the sample", "query(query"),
        (rarely("return (query(self.sample) > mean).mean()"), "only with n, parameters", "> mean"),
        (
            rarely("return np.clip(query(self.sample), 0, a_max=noise).mean()"),
            "only with n, parameters",
            "clip",
        ),
        (rarely("return (query(self.sample) * self.sample).mean()"), "only through the mean", "*"),
        (rarely("v = query(self.sample); v *= 2"), "in place", "*="),
        (rarely("v = query(self.sample) > 0; return (v + v).sum()"), "counted or averaged", "v + v"),
        (rarely("return (0 < query(self.sample) < 1).sum()"), "only through the mean", "0 <"),
        (rarely("return 1 if query(self.sample) > 0 else 0"), "not read as a condition", "if query"),
        (rarely("return (1 / query(self.sample)).mean()"), "divisor may be 0", "1 /"),
        (rarely("v = query(self.sample); return (v * (v - 0.25)).mean()"), "no bound", "0.25"),
        (rarely("return query(self.sample).astype(int).mean()"), "only arrays", "astype"),
    ],
    "scale of noise": [
        (rarely("return self.rng.laplace(0, 1 + mean)"), "decide the scale", "1 + mean"),
        (rarely("return self.rng.normal(0, noise)"), "decide the scale", "normal"),
        (rarely("self.scale /= 2"), "decide the scale", "laplace"),
        (rarely("return self.rng.normal(0, -1)"), "may not be positive", "normal"),
        (rarely("return self.rng.normal(size=2)"), "one number at a time", "size"),
    ],
    "types": [
        (rarely("return (mean > 0.5) + (mean > 0.5)"), "True + True", "+ (mean"),
        (rarely("return -(mean > 0.5)"), "truth value", "-(mean"),
        (rarely("return ~(mean > 0.5)"), "not read", "~"),
        (rarely("return (mean > 0.5) is True"), "'is' is read only", "is True"),
        (rarely("return isinstance(mean > 0.5, bool)"), "test of a type", "isinstance"),
        (rarely("return type(mean)"), "call of type", "type"),
        (rarely("return f'{max(mean, 0.0)!r}'"), "plain formats", "!r"),
        (rarely("return math.inf * mean"), "only in a comparison", "inf"),
        (rarely("return math.inf - mean"), "an answer must be", "inf"),
        (rarely("return max(math.inf, mean)"), "only in a comparison", "inf"),
        (rarely("return math.nan"), "finite number", "nan"),
    ],
    "escapes": [
        (rarely("self.kept = query"), "may hold only", ""),
        (rarely("self.kept = query(self.sample)"), "may hold only", ""),
        *(
            (rarely(f"return {thing}"), "an answer must be", thing)
            for thing in ("self", "self.rng", "self.sample", "query", "(1, {'a': self.answer})", "mean.item")
        ),
        (rarely("raise ValueError(self.sample)"), "texts as its arguments", "raise"),
        (rarely("raise KeyError(0 * mean)"), "texts as its arguments", "raise"),
        ({"members": "def answer_many(self, queries): ..."}, "only answer is read", "answer_many"),
        ({"init": "self.answer_many = self.f", "members": "def f(s, qs): ..."}, "only answer is", "many"),
        ({"init": "self.a, self.submit = 1, self.f", "members": "def f(s, p): ..."}, "only answer", "submit"),
        (rarely("self.states_intervals = mean > 0.5"), "only answer is read", "states_intervals"),
        ({"members": "@property\ndef states_intervals(self): ..."}, "plain True or False", ""),
        (rarely("return f'{self.sample}'"), "plain formats", "self.sample"),
    ],
    "size": [
        ({"answer": "for _ in range(60):\n    mean = mean + mean"}, "grown too long", "mean + mean"),
        ({"answer": "for _ in range(10**9):\n    pass"}, "fixed whole number", "range"),
        ({"answer": "x = 3\nfor _ in range(60):\n    x = x**8"}, "grown too long", "x**8"),
    ],
}
REFUSED = [pytest.param(*each, id=f"{name} {i}") for name in DANGERS for i, each in enumerate(DANGERS[name])]


def refusal(mechanism):
    with pytest.raises(Unreadable) as caught:
        read_class(mechanism, scope_of({}))
    return str(caught.value), linecache.getline(*caught.value.where or ("", 0))


@pytest.mark.parametrize(("parts", "message", "blamed"), REFUSED)
def test_a_danger_is_refused(written, parts, message, blamed):
    said, line = refusal(written(**parts))
    assert message in said
    assert blamed in line


def test_the_class_around_the_dangers_is_read(written):
    assert len(read_class(written(**rarely("pass")), scope_of({})).paths) == 2


def test_a_metaclass_is_refused(written):
    assert "metaclass" in refusal(type("Meta", (type,), {})("Made", (written(),), {}))[0]


def test_a_file_that_changed_after_it_was_loaded_is_refused(written):
    mechanism = written(**rarely("return mean"))
    file = Path(mechanism.answer.__code__.co_filename)
    file.write_text(file.read_text().replace("return mean\n", "return 0.5\n"))
    assert "differs from its file" in refusal(mechanism)[0]


def test_code_that_was_swapped_is_refused(written):
    mechanism = written(**rarely("return mean"))
    code = mechanism.answer.__code__
    mechanism.answer.__code__ = code.replace(co_consts=tuple(1e7 if c == 1e6 else c for c in code.co_consts))
    assert "differs from its file" in refusal(mechanism)[0]


def test_code_without_a_file_is_refused(written):
    mechanism, scope = written(), {}
    exec("def answer(self, query): return 0", scope)
    mechanism.answer = scope["answer"]
    assert "no source" in refusal(mechanism)[0]
