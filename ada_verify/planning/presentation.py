"""A plan in plain words."""

import textwrap
from decimal import Decimal

from tabulate import tabulate

from ada_verify.common.notebook import bullets, paragraphs, table, words
from ada_verify.planning.numerics import rounded_up
from ada_verify.planning.published import PUBLISHED
from ada_verify.planning.question import MOST_QUERIES, SHOWN_DIGITS, Guarantee
from ada_verify.planning.result import Plan

_WIDTH = 100
_ALL_METHODS = ("centred-bound", "tail-bound", "sample-splitting", *PUBLISHED)
_HEADERS = ("method", "alpha", "sigma", "claims", "")


def describe(plan: Plan) -> str:
    assumptions = (f"  - {assumption}" for assumption in plan.assumptions)
    return "\n\n".join(
        [
            "\n".join(f"{label:<7}{text}" for label, text in _headline(plan).items()),
            *(textwrap.fill(note, _WIDTH, break_on_hyphens=False) for note in _notes(plan)),
            tabulate(_rows(plan), _HEADERS, disable_numparse=True),
            "\n".join(["The guarantee assumes:", *assumptions]),
        ]
    )


def in_markdown(plan: Plan) -> str:
    letters = {"n": "$n$", "k": "$k$", "alpha": r"$\alpha$", "sigma": r"$\sigma$"}
    return paragraphs(
        bullets(f"{letters.get(label, label)}: {words(text)}" for label, text in _headline(plan).items()),
        *map(words, _notes(plan)),
        table(_HEADERS, _rows(plan)),
        "The guarantee assumes:",
        bullets(map(words, plan.assumptions)),
    )


def _headline(plan: Plan) -> dict[str, str]:
    confidence = ((1 - Decimal(repr(plan.beta))) * 100).normalize()
    limit = ", the most that a plan covers" if plan.k == MOST_QUERIES else ""
    return {
        "n": _counted(plan.n, "row", "rows"),
        "k": f"{_counted(plan.k, 'adaptive query', 'adaptive queries')}{limit}",
        "alpha": f"{_error(plan.alpha)}: with probability {confidence:f}%, no answer is off by more",
        "sigma": _advice(plan),
        "claim": f"{plan.method}: see it checked with 'ada-verify check {plan.method}'",
    }


def _advice(plan: Plan) -> str:
    if plan.sigma is None:
        return f"none: answer each query on its own block of {_counted(plan.n // plan.k, 'row', 'rows')}"
    if plan.alpha >= 1:
        return f"{plan.sigma}: not advice, since an error of 1 rules nothing out"
    return f"{plan.sigma}: add Gaussian noise of this standard deviation to each answer"


def _notes(plan: Plan) -> list[str]:
    notes = []
    if plan.vacuous:
        notes.append(
            "This guarantee is no better than always answering 1/2, which is never off by more than 0.5. "
            "Give a smaller alpha, and only one of n and k, to see what a useful one takes."
        )
    if plan.beta > 0.5:
        notes.append(
            f"Beta is the chance that the guarantee fails: for {100 * plan.beta:g}% confidence, "
            f"give beta {1 - plan.beta:g}."
        )
    if plan.methods[0].alpha < plan.alpha:
        better = plan.methods[0]
        notes.append(f"Without this sigma, {better.method} would guarantee {_error(better.alpha)}.")
    if limit := plan.limit:
        notes.append(
            f"On this many rows, no mechanism at all can promise {_error(limit.alpha)} for "
            f"{rounded_up(limit.k, 3):.3g} or more queries (lower-bound)."
        )
    half = plan.locked_half
    notes.append(
        f"The plain alternative: lock half the rows ({half.rows:,}) away, use the rest as you like, and "
        f"measure one final result on the locked half. It is within {_error(half.alpha)} (nonadaptive-bound)."
    )
    notes.append(
        "For a few results, plan again with that k. For many, or an unknown number, see 'ada-verify vault'. "
        "It needs no noise and no k, and in honest tuning its intervals are usually narrower than with "
        "noise. But only noise or fresh blocks promise a width in advance."
    )
    widths, gain = plan.vault.in_words()
    notes.append(f"A new vault's intervals would be {widths}. In a comparison, {gain}.")
    return notes


def _rows(plan: Plan) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = [
        (row.method, _error(row.alpha), row.sigma or "-", ", ".join(row.claims) or "none", _remark(plan, row))
        for row in plan.methods
    ]
    listed = {row.method for row in plan.methods}
    rows += [
        (method, "-", "-", "-", "does not apply here") for method in _ALL_METHODS if method not in listed
    ]
    attack = plan.attack
    rows.append(
        ("best known attack", f"{attack.alpha:g}", attack.sigma or "-", "none", "approximate; not a bound")
    )
    return rows


def _remark(plan: Plan, row: Guarantee) -> str:
    if not row.adaptive:
        return "only for queries fixed in advance"
    if row.method == plan.method:
        return "recommended; certified" if not plan.vacuous else "certified, but useless"
    return "certified" if row.certified else "for comparison"


def _error(alpha: float) -> str:
    return f"{rounded_up(alpha, SHOWN_DIGITS):g}"


def _counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
