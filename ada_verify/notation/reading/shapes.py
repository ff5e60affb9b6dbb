"""Shapes in the grammar's tree that need care: infinite ends, and what could be read in two ways."""

import math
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
    if head.data == "entry" and right.data == "bracketed" and right.children[0].data == "name":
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
    if left.data == "pow" and name in FUNCTION_LETTERS and right.children[0].data in ("name", "number"):
        raise unknown_function(name)
    is_inverse = left.data == "pow" and _leaves(left.children[1]) == ["1"] and any(left.find_data("neg"))
    if is_inverse and (name in (*FUNCTION_LETTERS, "Q") or right.children[0].data == "name"):
        raise InputError(f"an inverse function is not supported; for a quotient, write (...)/{name}")


def require_one_index(sequence: str, subscript: Any) -> None:
    """Refuse x_{(i)}, which is an order statistic, and a_{i j} and a_{1i}, which have two indices."""
    if subscript.data == "bracketed" or (
        subscript.data in ("name", "number") and subscript.children[0].isalnum()
    ):
        raise InputError(
            f"a subscript in brackets may be an order statistic, which is not supported; write {sequence}i"
        )
    for product in subscript.find_data("beside"):
        left, _, right = product.children
        while left.data in ("mul", "beside", "neg"):
            left = left.children[-1]
        if right.data == "name" and (left.data == "name" or left.children in (["0"], ["1"])):
            raise InputError(r"a sequence has one subscript; for a product in it, write * or \cdot")


def _leaves(tree: Any) -> list[str]:
    """The names and numbers in the tree."""
    return [str(token) for token in tree.scan_values(lambda token: token.type in ("NAME", "NUMBER"))]


def ends_in_open_exponent(tree: Any) -> bool:
    """As before the slash of x^1/2 or e^-x^2/2, whose writers seldom mean what precedence says."""
    while tree.data in ("mul", "div", "beside", "neg"):
        tree = tree.children[-1]
    if tree.data != "pow":
        return False
    exponent = tree.children[1]
    return bool(exponent.data == "neg" or exponent.children == ["1"])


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
        return bool(bound.data != "name")
    # Two other quantities may share bounds if they are of one kind, as in 0 <= |x|, |y| <= 1.
    kinds = {first.data, second.data}
    is_alike = len(kinds) == 1 or kinds <= {"name", "abs", "pow", "entry", "call"}
    own, other = ({str(name.children[0]) for name in side.find_data("name")} for side in (first, second))
    differ = own and other and (own != other or "entry" in kinds)
    return bool(bound.data in ("number", "neg") and is_alike and differ)


def infinity(tree: Any) -> float:
    """inf or -inf if that is what was typed, and otherwise 0."""
    sign, name = (-1, tree.children[0]) if tree.data == "neg" else (1, tree)
    return sign * math.inf if name.data == "name" and name.children[0].lower() in INFINITE else 0


def is_vacuous(left: Tree[Token], sign: str, right: Tree[Token]) -> bool:
    """As x < inf is."""
    low, high = (left, right) if "<" in sign else (right, left)
    return sign[0] in "<>" and (infinity(high) > 0 or infinity(low) < 0)
