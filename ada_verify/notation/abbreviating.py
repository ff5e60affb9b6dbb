"""Names for the parts of long formulas."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from ada_verify.kernel.sorts import BOOL
from ada_verify.notation.breaking import LINE, PHONE, too_wide_for_phone, width
from ada_verify.notation.phrases import Phrase, matched
from ada_verify.notation.typeset import LatexPrinter

# A name costs the reader a look-up, so it must save this many letters in all.
_LEAST_SAVING = 24
_LEAST_WIDTH = 10
_MOST_NAMES = 16
# No line can break inside a subscript, so a distribution that is wider than this gets a name.
_WIDEST_SUBSCRIPT = 36
_UNNUMBERED = "Z_0"  # as wide as a name, and never a variable's


@dataclass(frozen=True)
class Abbreviation:
    """`name` is applied to each variable of `meaning` that some formula binds."""

    name: Phrase
    meaning: Phrase

    def put_in(self, p: Phrase, bound: frozenset[Phrase] = frozenset()) -> Phrase:
        if (renamed := self._renaming(p, bound)) is not None:
            return self.name.map(lambda letter: renamed.get(letter, letter))
        inner = bound | {p.args[0]} if p.op == "lambda" else bound
        return p.map(lambda argument: self.put_in(argument, inner))

    def _renaming(self, p: Phrase, bound: frozenset[Phrase]) -> Mapping[Phrase, Phrase] | None:
        """The letters of `p`, if it is the meaning with other letters for those that are bound or shown."""
        found = matched(self.meaning, p) if p.op == self.meaning.op else None
        if found is None or any(letter.op != "var" for letter in found.values()):
            return None
        hidden = [x for x in self.meaning.variables if x not in self.name.args[1:]]
        keeps_hidden = all(found[x] == x and x not in bound for x in hidden)
        return found if keeps_hidden and len(set(found.values())) == len(found) else None


@dataclass
class Abbreviator:
    """Names for one theorem, none of them in `taken`. Those of its statement serve in its proof too.

    A term in `usual_names` gets that name, and the earlier of two such terms is named first.
    """

    taken: set[str]
    usual_names: Mapping[Phrase, str] = field(default_factory=dict)
    printer: LatexPrinter = field(default_factory=LatexPrinter)
    _made: list[Abbreviation] = field(default_factory=list)
    _numbered: dict[str, str] = field(default_factory=dict)

    def shorten(self, formulas: list[Phrase]) -> tuple[list[Phrase], list[Phrase]]:
        """The shorter formulas, and the definitions of the new names, each after those that it uses."""
        for earlier in self._made:
            formulas = [earlier.put_in(formula) for formula in formulas]
        new: dict[Phrase, Phrase] = {}
        while len(self._made) < _MOST_NAMES and (best := self._best(formulas, new)):
            self._made.append(best)
            formulas = [best.put_in(formula) for formula in formulas]
            new = {name: best.put_in(meaning, _parameters(name)) for name, meaning in new.items()}
            new[best.name] = best.meaning
        by_letter = {name_of(name): name for name in new}
        ordered: dict[Phrase, Phrase] = {}

        def define_names_in(p: Phrase) -> None:
            for part, _ in p.walk():
                if (name := by_letter.get(part)) and name not in ordered:
                    define_names_in(new[name])
                    ordered[name] = self._number(Phrase("defines", (name, new[name])))

        for formula in formulas:
            define_names_in(formula)
        return [*map(self._number, formulas)], [*ordered.values()]

    def _number(self, p: Phrase) -> Phrase:
        """Names get their numbers last, so that these rise in the order of reading."""
        if p.op != "var" or not p.label.startswith(_UNNUMBERED):
            return p.map(self._number)
        if p.label not in self._numbered:
            names = (f"{'Q' if p.sort.name == 'distribution' else 'U'}_{number}" for number in count(1))
            self._numbered[p.label] = next(name for name in names if name not in self.taken)
            self.taken.add(self._numbered[p.label])
        return replace(p, label=self._numbered[p.label])

    def _width(self, p: Phrase) -> int:
        return width(self.printer.print(p))

    def _best(self, formulas: list[Phrase], meanings: Mapping[Phrase, Phrase]) -> Abbreviation | None:
        uses: Counter[Phrase] = Counter()
        binders: defaultdict[Phrase, set[Phrase]] = defaultdict(set)
        crowded: dict[Phrase, None] = {}
        unbreakable, cramped = [], []
        # A definition binds the variables to which its name is applied.
        scopes = dict.fromkeys(formulas, frozenset[Phrase]())
        scopes |= {meaning: _parameters(name) for name, meaning in meanings.items()}
        for formula, scope in scopes.items():
            stuck = too_wide_for_phone(self.printer.print(formula))
            too_wide = bool(stuck) or self._width(formula) > LINE
            unbreakable += stuck
            for part, bound in formula.walk(scope):
                if part.op == "expect" and _is_cramped(self.printer.print(part.args[0])):
                    cramped.append(part.args[0])
                if (
                    part.args
                    and part.sort != BOOL
                    and part.op not in ("lambda", "named", "field")
                    and part is not formula
                ):
                    uses[part] += 1
                    binders[part] |= bound
                    if too_wide:
                        crowded[part] = None

        crowded |= {part: None for law in cramped for part, _ in law.walk() if part in uses}

        def saving(part: Phrase) -> int:
            size = self._width(part) if uses[part] > 1 else 0
            name = 2 + 2 * len(binders[part].intersection(part.variables))
            return uses[part] * (size - name) - size if size >= _LEAST_WIDTH else 0

        usual = [
            p
            for p, name in self.usual_names.items()
            if (p in crowded or uses[p] > 1 or (uses[p] and self._width(p) > 2 * _LEAST_WIDTH))
            and name not in self.taken
        ]
        repeated = sorted((p for p in crowded if saving(p) >= _LEAST_SAVING), key=saving, reverse=True)
        # Where a line cannot break, a part is worth a name even if it occurs once.
        inside = [p for p in crowded if any(self.printer.print(p) in piece for piece in unbreakable)]
        once = sorted(
            (p for p in inside if _LEAST_WIDTH <= self._width(p) <= PHONE), key=self._width, reverse=True
        )
        for best in [*usual, *cramped, *repeated, *once][:1]:
            label = self.usual_names[best] if usual else f"{_UNNUMBERED}{len(self._made)}"
            self.taken.add(label)
            name = Phrase("var", (), label, best.sort)
            parameters = [variable for variable in best.variables if variable in binders[best]]
            return Abbreviation(
                Phrase("named", (name, *parameters), sort=best.sort) if parameters else name, best
            )
        return None


def name_of(applied: Phrase) -> Phrase:
    """The letter of an abbreviation, without the variables to which it is applied."""
    return applied.args[0] if applied.args else applied


def _parameters(applied: Phrase) -> frozenset[Phrase]:
    return frozenset(applied.args[1:])


def _is_cramped(subscript: str) -> bool:
    has_root = "\\sqrt" in subscript or "^{\\frac" in subscript
    return ("\\frac" in subscript and has_root) or width(subscript) > _WIDEST_SUBSCRIPT
