"""Shapes in the grammar's tree that need care: infinite ends, and what could be read in two ways."""

import math
import re
from collections.abc import Collection
from typing import Any

from lark import Token, Tree

from ada_verify.errors import InputError
from ada_verify.notation.reading.names import FUNCTION_LETTERS, unknown_function

INFINITE = ("inf", "infinity", "infty", "oo")


def require_no_call(left: Any, right: Any, derived: Collection[str]) -> None:
    """Refuse two factors side by side that look like a call: f^2(x), or a derived name before a bracket."""
    while left.data in ("mul", "beside", "neg"):
        left = left.children[-1]
    head = left.children[0] if left.data == "pow" else left
    while right.data in ("pow", "factorial"):
        right = right.children[0]
    inside = right.children[0].data if right.data == "bracketed" else None
    is_one_argument = inside in ("name", "number", "entry")
    if head.data == "entry" and is_one_argument:
        raise InputError(
            "a sequence of functions is not supported; for a product, write * before the bracket"
        )
    if head.data != "name" or right.data != "bracketed":
        return
    if (name := str(head.children[0])) in derived:
        raise InputError(
            f"{name}(...) is ambiguous: a derived name takes no argument, and keeps its own variables; "
            f"for a product, write {name}*(...)"
        )
    is_inverse = left.data == "pow" and _leaves(left.children[1]) == ["1"] and any(left.find_data("neg"))
    if is_inverse and (name in (*FUNCTION_LETTERS, "Q") or inside == "name"):
        raise InputError(f"an inverse function is not supported; for a quotient, write (...)/{name}")
    if is_one_argument and left.data == "pow" and name not in FUNCTION_LETTERS:
        raise InputError(
            f"{name}^k(x) may be a power of a function; write {name}(x)^k, or for a product {name}^k*x"
        )
    if is_one_argument:
        raise unknown_function(name)


def require_one_index(sequence: str, subscript: Any) -> None:
    """Refuse x_{(i)}, which is an order statistic, and a_{i j} and a_{1i}, which have two indices."""
    if subscript.data == "bracketed" or (
        subscript.data in ("name", "number") and subscript.children[0].isalnum()
    ):
        raise InputError(
            f"a subscript in brackets may be an order statistic, which is not supported; write {sequence}i"
        )
    if subscript.data == "neg" and subscript.children[0].data == "name":
        raise InputError("a subscript such as -i may mean that term i is left out; for an index, write 0 - i")
    for product in subscript.find_data("beside"):
        left, _, right = product.children
        while left.data in ("mul", "beside", "neg"):
            left = left.children[-1]
        if right.data == "name" and (left.data == "name" or left.children in (["0"], ["1"])):
            raise InputError(r"a sequence has one subscript; for a product in it, write * or \cdot")


def _leaves(tree: Any) -> list[str]:
    """The names and numbers in the tree."""
    return [str(token) for token in tree.scan_values(lambda token: token.type in ("NAME", "NUMBER"))]


def _names(tree: Any) -> set[str]:
    return {str(name.children[0]) for name in tree.find_data("name")}


def may_continue_exponent(left: Any, operation: str, right: Any) -> bool:
    """As in x^1/p, e^-t^2/(2*s) and e^-2*n*t, whose writers seldom mean what precedence says."""
    while left.data in ("mul", "div", "beside", "neg"):
        left = left.children[-1]
    if left.data != "pow":
        return False
    base, exponent = left.children
    is_decay = base.children == ["e"] and exponent.data == "neg"
    if operation == "mul":
        return bool(is_decay and exponent.children[0].data == "number")
    # Nobody means exp(-x/x) by e^-x/x.
    is_a_scale = is_decay and not _names(right) & _names(exponent)
    return bool(is_a_scale or exponent.children == ["1"] or (exponent.data, right.data) == ("neg", "number"))


def is_doubly_bracketed(tree: Any) -> bool:
    """As the exponent of x⁽ⁱ⁾ is, once its own brackets are put in those of a superscript."""
    return [part.data for part in tree.iter_subtrees_topdown()] == ["bracketed", "bracketed", "name"]


def for_each_name(left: Any, right: Any) -> list[Any]:
    """The conditions that "x, y > 0" or "p, q in (0, 1)" stands for. It is empty for any other list."""
    names = list(left.find_data("name"))
    is_names = all(part.data in ("listed", "name") for part in left.iter_subtrees())
    if is_names and right.data in ("chain", "membership", "in_set") and right.children[0].data == "name":
        return [*(Tree(right.data, [name, *right.children[1:]]) for name in names), right]
    return []


def shares_bounds(left: Any, right: Any) -> bool:
    """As in "0 < p, q < 1", which may be two conditions or four."""
    last = left.children[-1] if left.data == "listed" else left
    if last.data != "chain" or right.data != "chain":
        return bool(last.data == "name")
    bound, first, second = last.children[0], last.children[-1], right.children[0]
    if last.children[-2][0] != right.children[1][0]:
        return False
    if first.data == second.data == "name":
        return bool(bound.data != "name") or _are_a_pair(str(first.children[0]), str(second.children[0]))
    # Two other quantities may share bounds if they are of one kind, as in 0 <= |x|, |y| <= 1.
    kinds = {first.data, second.data}
    is_alike = len(kinds) == 1 or kinds <= {"name", "abs", "pow", "entry", "call"}
    own, other = _names(first), _names(second)
    differ = own and other and (own != other or "entry" in kinds)
    return bool(bound.data in ("number", "neg") and is_alike and differ)


def _are_a_pair(first: str, second: str) -> bool:
    """Whether the names are like x and y, x_i and y_i, x and x', or x_1 and x_2."""
    ours, theirs = (re.split(r"[_\d']", name)[0] for name in (first, second))
    are_next_letters = len(ours) == len(theirs) == 1 and ord(theirs) - ord(ours) == 1
    return first != second and (ours == theirs or are_next_letters or (ours, theirs) == ("alpha", "beta"))


def infinity(tree: Any) -> float:
    """inf or -inf if that is what was typed, and otherwise 0."""
    sign, name = (-1, tree.children[0]) if tree.data == "neg" else (1, tree)
    return sign * math.inf if name.data == "name" and name.children[0].lower() in INFINITE else 0


def is_vacuous(left: Tree[Token], sign: str, right: Tree[Token]) -> bool:
    """As x < inf is."""
    low, high = (left, right) if "<" in sign else (right, left)
    return sign[0] in "<>" and (infinity(high) > 0 or infinity(low) < 0)
