"""The faults that mutation.py plants. Cosmic Ray makes them."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator

# Slips that a person might make. Most of Cosmic Ray's other operators, such as + to <<, only crash.
ARITHMETIC = ("Add_Sub", "Sub_Add", "Mul_Div", "Div_Mul", "FloorDiv_Mul", "Pow_Mul", "BitAnd_BitOr")
COMPARISONS = ("Lt_LtE", "LtE_Lt", "Gt_GtE", "GtE_Gt", "Eq_NotEq", "NotEq_Eq")
OPERATORS = (
    *(f"ReplaceBinaryOperator_{change}" for change in ARITHMETIC),
    *(f"ReplaceComparisonOperator_{change}" for change in COMPARISONS),
    *(f"ReplaceUnaryOperator_Delete_{operator}" for operator in ("USub", "Not", "Invert")),
    *("ReplaceTrueWithFalse", "ReplaceFalseWithTrue", "ReplaceAndWithOr", "ReplaceOrWithAnd"),
    *("AddNot", "NumberReplacer"),
)


class Change(NamedTuple):
    """Names a fault without a line number, so that the name outlasts edits elsewhere in the file."""

    file: str
    definition: str
    was: str
    now: str


class Mutant(NamedTuple):
    """`source` is the whole file with the fault, and `statement_lines` are those of the faulty statement."""

    path: Path
    line: int
    change: Change
    statement_lines: tuple[int, ...]
    source: str


def mutants(path: Path, package: Path) -> list[Mutant]:
    original = path.read_text(encoding="utf-8")
    lines = original.splitlines()
    statements = [node for node in ast.walk(ast.parse(original)) if isinstance(node, ast.stmt)]
    found = []
    for source in _mutated_sources(original):
        pairs = enumerate(zip(lines, source.splitlines(), strict=False), start=1)
        line, was, now = next((line, was, now) for line, (was, now) in pairs if was != now)
        # `ast.walk` gives outer statements before inner ones.
        around = [statement for statement in statements if line in _lines_of(statement)]
        definitions = [node for node in around if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        definition = ".".join(node.name for node in definitions) or "module"
        # A reason that is given for one line must not also excuse a copy of it in the same definition.
        first = definitions[-1].lineno if definitions else 1
        if (copies := [each.strip() for each in lines[first - 1 : line]].count(was.strip())) > 1:
            definition += f", copy {copies}"
        change = Change(str(path.relative_to(package)), definition, was.strip(), now.strip())
        found.append(Mutant(path, line, change, tuple(_lines_of(around[-1])), source))
    return sorted(found)


def _mutated_sources(original: str) -> Iterator[str]:
    """Each mutant of the file. Only one top-level statement is parsed again for each, which is faster."""
    pieces = [(part.get_code(), list(ast_nodes(part))) for part in get_ast(original).children]
    for name in OPERATORS:
        operator = get_operator(f"core/{name}")()
        start = 0
        for code, nodes in pieces:
            for occurrence in range(sum(1 for node in nodes for _ in operator.mutation_positions(node))):
                mutated = mutate_code(code, operator, occurrence)
                if mutated != code and _parses(mutated):
                    yield original[:start] + mutated + original[start + len(code) :]
            start += len(code)


def _parses(code: str) -> bool:
    """Cosmic Ray makes a few mutants that are not Python, such as `if not x := y`."""
    try:
        ast.parse(code)
    except SyntaxError:
        return False
    return True


def _lines_of(statement: ast.stmt) -> range:
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return range(first, (statement.end_lineno or first) + 1)
