"""The library functions and methods that the reader knows, and what each one means.

A function is known by identity, whatever name the code has for it. A meaning accepts only the arguments that
the real function accepts, because a `TypeError` on one branch would be an answer that the paths leave out.
"""

import ast
import math
import numbers
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from types import FunctionType, UnionType
from typing import Any

import numpy as np

from ada_verify.common.arguments import whole_number
from ada_verify.kernel.terms import Term
from ada_verify.mechanisms import _parameters
from ada_verify.verifying.program import Family
from ada_verify.verifying.reading import arrays, formulas, texts
from ada_verify.verifying.reading.arrays import elementwise
from ada_verify.verifying.reading.building import built
from ada_verify.verifying.reading.operators import combine, truth
from ada_verify.verifying.reading.values import (
    ONE,
    ZERO,
    BoundMethod,
    Container,
    Handle,
    Infinity,
    Number,
    NumpyTruth,
    Slice,
    Unreadable,
    items,
    literal,
    number,
    numeric,
    whole,
)
from ada_verify.verifying.reading.walk import Walk

Meaning = Callable[..., Any]

# A loop is written out, so it may not be longer than this.
_LONGEST_RANGE = 64

_INFINITIES = {"inf": Infinity(math.inf), "-inf": Infinity(-math.inf)}
_ABSTRACT_NUMBERS = (numbers.Number, numbers.Real, numbers.Integral)
_NO_OFFSET, _UNIT_SCALE = Number(ZERO, ZERO), Number(ONE, ONE)
_PYTHONS, _NUMPYS = ZERO, ONE


def _from(is_numpy: Term, meaning: Meaning) -> Meaning:
    """The same meaning for a function whose result is always Python's number, or always NumPy's."""
    return lambda walk, /, *values, **named: replace(meaning(walk, *values, **named), is_numpy=is_numpy)


def _length(walk: Walk, value: object, /) -> Number:
    if isinstance(value, Slice):
        records = built("sub", value.high, value.low)
        return Number(records, walk.shared.with_fixed_n(records), ZERO)
    return whole(len(items(value)))


def _mean(walk: Walk, values: object, /, axis: object = None) -> Number:
    if axis is not None and literal(axis) not in (0, -1):
        raise Unreadable("a query's values have one axis")
    if isinstance(values, Container) and values.kind is not dict:
        return combine(walk, ast.Div(), _sum(walk, values), _length(walk, values))
    return arrays.mean(walk, values)


def _sum(walk: Walk, values: object, /) -> Number:
    if isinstance(values, Container):
        return reduce(partial(combine, walk, ast.Add()), items(values), whole(0))
    return _total(walk, values)


def _total(walk: Walk, values: object, /, axis: object = None) -> Number:
    if not (isinstance(values, Slice) and values.entry):
        raise Unreadable("this adds up only the values of query(records); for a list, use the built-in sum")
    total = combine(walk, ast.Mult(), _length(walk, values), _mean(walk, values, axis))
    return replace(total, in_python=total.term, is_float=ZERO) if values.entry.is_whole else total


def _same_rows(_: Walk, rows: object, /, dtype: object = None) -> Slice:
    """A copy, or a conversion to floats."""
    if isinstance(rows, Slice) and dtype is None:
        return rows
    if isinstance(rows, Slice) and rows.entry and (dtype is float or dtype is np.float64):
        return Slice(rows.low, rows.high, Number(rows.entry.term, rows.entry.in_python))
    raise Unreadable("the only arrays that are read are the sample, and a query's values as floats")


def _count(walk: Walk, rows: object, /) -> Number:
    if not (isinstance(rows, Slice) and rows.holds_bools):
        raise Unreadable("this is read only for a comparison, as in query(records) > 0.5")
    example: object = np.count_nonzero([True])  # Its type depends on NumPy's version.
    return replace(_total(walk, rows), is_numpy=_PYTHONS if type(example) is int else _NUMPYS)


def _draw(
    family: Family,
    walk: Walk,
    _: Handle,
    /,
    loc: object = _NO_OFFSET,
    scale: object = _UNIT_SCALE,
    size: object = None,
) -> Number:
    if size is not None:
        raise Unreadable("noise is read one number at a time; leave out size")
    noise = walk.draw(family, number(scale).term)
    total = combine(walk, ast.Add(), number(loc), Number(noise, noise))
    return replace(total, is_numpy=_PYTHONS)


def _same_generator(_: Walk, seed: object = None) -> Handle:
    if seed is not Handle.RNG:
        raise Unreadable("this makes another generator; draw from the rng that __init__ is given")
    return Handle.RNG


def _range(_: Walk, /, *ends: object) -> Container:
    if not 1 <= len(ends) <= 2 or (counted := range(*map(literal, ends)))[_LONGEST_RANGE:]:
        raise Unreadable(f"a range is read with one or two ends, and at most {_LONGEST_RANGE} numbers")
    return Container(range, tuple(map(whole, counted)))


def _is_instance(_: Walk, value: object, classes: object, /) -> bool:
    """Read only where the answer is the same for every type that the value may have."""
    named = items(classes) if isinstance(classes, Container) and classes.kind is tuple else (classes,)
    named = tuple(each for one in named for each in (one.__args__ if isinstance(one, UnionType) else (one,)))
    types: list[type] = [bool, np.bool_] if isinstance(value, bool | NumpyTruth) else []
    if isinstance(value, Number):
        for wrong, python, numpy in ((ONE, int, np.int64), (ZERO, float, np.float64)):
            types += [python] * (value.is_float != wrong and value.is_numpy != _NUMPYS)
            types += [numpy] * (value.is_float != wrong and value.is_numpy != _PYTHONS)
    elif value is Handle.RNG:
        types = [np.random.Generator]
    elif value is None or isinstance(value, str | Slice):
        types = [np.ndarray if isinstance(value, Slice) else type(value)]
    are_plain = all(type(each) is type or each in _ABSTRACT_NUMBERS for each in named)
    if are_plain and len(answers := {issubclass(each, named) for each in types}) == 1:
        return answers.pop()
    raise Unreadable("this test of a type is not read, since NumPy's scalars and Python's may differ in it")


def _checked(
    is_float: bool, walk: Walk, _: object, value: object, /, *limits: object, **more: object
) -> Number:
    """The built-in mechanisms' check of a parameter. It returns the parameter, or no mechanism is built."""
    x, *bounds = map(number, (value, *limits, *more.values()))
    is_public = all(walk.shared.is_public(each.term) for each in (x, *bounds))
    if not (walk.is_at_start and is_public and (is_float or x.is_whole)):
        raise Unreadable(
            "this check is read only for a parameter of the right type, at the start of __init__"
        )
    return formulas.as_float(walk, x) if is_float else replace(x, is_numpy=_PYTHONS)


_FUNCTIONS: list[tuple[object, Meaning]] = [
    (len, _length),
    (sum, _sum),
    (abs, elementwise(formulas.size_of)),
    (int, formulas.truncated),
    (float, lambda walk, x, /: _INFINITIES[x] if x in _INFINITIES else formulas.as_float(walk, x)),
    (str, lambda _, value, /: texts.shown(value)),
    (callable, lambda _, value, /: value is Handle.QUERY or not number(value)),
    (bool, lambda walk, value, /: truth(walk, value)),
    (round, formulas.python_round),
    (range, _range),
    (isinstance, _is_instance),
    (min, partial(formulas.extreme, "min")),
    (max, partial(formulas.extreme, "max")),
    (tuple, lambda _, values, /: Container(tuple, items(values))),
    (list, lambda _, values, /: Container(list, items(values))),
    (dict, lambda _, /, **named: Container(dict, tuple(named.values()), tuple(named))),
    (math.sqrt, _from(_PYTHONS, formulas.root)),
    (math.log, formulas.logarithm),
    (math.exp, formulas.exponential),
    (math.fabs, lambda walk, value, /: formulas.as_float(walk, formulas.size_of(walk, value))),
    (math.floor, partial(formulas.to_int, "floor")),
    (math.ceil, partial(formulas.to_int, "ceil")),
    (math.fsum, lambda walk, values, /: formulas.as_float(walk, _sum(walk, values))),
    (math.isfinite, lambda _, value, /: bool(number(value))),
    *((test, lambda _, value, /: not number(value)) for test in (math.isnan, math.isinf)),
    (np.isfinite, lambda _, value, /: NumpyTruth(bool(number(value)))),
    (np.isnan, lambda _, value, /: NumpyTruth(not number(value))),
    *((copy, _same_rows) for copy in (np.asarray, np.array)),
    (np.nan_to_num, lambda walk, rows, /: _same_rows(walk, rows)),
    (np.count_nonzero, _count),
    *((mean, _from(_NUMPYS, _mean)) for mean in (np.mean, np.average)),
    (np.sum, _total),
    (np.float64, _from(_NUMPYS, formulas.as_float)),
    (np.abs, elementwise(_from(_NUMPYS, formulas.size_of))),
    (np.sqrt, _from(_NUMPYS, formulas.root)),
    (np.log, _from(_NUMPYS, formulas.logarithm)),
    (np.exp, _from(_NUMPYS, formulas.exponential)),
    (np.floor, partial(formulas.to_whole_float, "floor")),
    (np.ceil, partial(formulas.to_whole_float, "ceil")),
    *((rounding, _from(_NUMPYS, formulas.rounded)) for rounding in (np.round, np.around)),
    (np.minimum, elementwise(partial(formulas.pairwise, "min"))),
    (np.maximum, elementwise(partial(formulas.pairwise, "max"))),
    (np.argmax, formulas.place_of_largest),
    (np.clip, elementwise(formulas.clipped)),
    (np.random.default_rng, _same_generator),
]
_CHECKS: list[tuple[object, Meaning]] = [
    *(
        (check, partial(_checked, True))
        for check in (_parameters.finite, _parameters.positive, _parameters.non_negative)
    ),
    (whole_number, partial(_checked, False)),
    (
        _parameters.flag,
        lambda walk, name, value, /: bool(_checked(False, walk, name, numeric(value))) and truth(walk, value),
    ),
]
_OF_GENERATOR: dict[str, Meaning] = {
    "laplace": partial(_draw, "laplace"),
    "normal": partial(_draw, "normal"),
    "standard_normal": lambda walk, rng, /, size=None: _draw("normal", walk, rng, size=size),
}
_OF_ROWS: dict[str, Meaning] = {
    "mean": _mean,
    "sum": _total,
    "copy": lambda _, rows, /: rows,
    "astype": lambda walk, rows, dtype, /: _same_rows(walk, rows, float if dtype is None else dtype),
    "clip": lambda walk, rows, /, min, max: elementwise(formulas.clipped)(walk, rows, min, max),
}
_OF_NUMPY_SCALAR: dict[str, Meaning] = {
    "item": lambda _, x, /: replace(x, is_numpy=_PYTHONS),
    "round": formulas.rounded,
    "clip": _OF_ROWS["clip"],
}


def meaning_of(function: object) -> Meaning | None:
    # A Python function that has taken a library function's place is read from its source, like any other.
    known = _CHECKS if type(function) is FunctionType else _FUNCTIONS
    return next((meaning for each, meaning in known if each is function), None)


def attribute_of(walk: Walk, owner: object, name: str) -> Any:
    """An attribute of the generator, of records or their values, or of one of NumPy's scalars."""
    if owner is np.add and name == "reduce":
        return BoundMethod(lambda walk, _, values, /, axis=None: _total(walk, values, axis), None, True)
    if owner is Handle.RNG:
        if name not in _OF_GENERATOR:
            raise Unreadable(f"rng.{name} is not read; draw noise with rng.laplace or rng.normal")
        return BoundMethod(_OF_GENERATOR[name], owner, True)
    if isinstance(owner, Slice):
        if name == "size" and owner.entry is None:
            raise Unreadable(".size is not the number of records if they have columns; use len(records)")
        length = _length(walk, owner)
        sizes = {"size": length, "shape": Container(tuple, (length,)), "ndim": whole(1)}
        if name not in sizes | _OF_ROWS:
            raise Unreadable(f".{name} is not read; use the mean or the sum of query(records)")
        return sizes.get(name) or BoundMethod(_OF_ROWS[name], owner, True)
    if isinstance(owner, Number) and owner.is_numpy == _NUMPYS and name in ("ndim", *_OF_NUMPY_SCALAR):
        return whole(0) if name == "ndim" else BoundMethod(_OF_NUMPY_SCALAR[name], owner, True)
    if isinstance(owner, str) and name == "format":
        return BoundMethod(lambda _, template, /, *values: texts.with_format(template, values), owner, True)
    if isinstance(owner, Container):
        raise Unreadable(
            f".{name} is not read; no list or dict may change, so keep counts and totals instead"
        )
    raise Unreadable(f".{name} is not read" + ("; use an f-string" if isinstance(owner, str) else ""))
