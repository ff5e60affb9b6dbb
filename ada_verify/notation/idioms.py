"""The forms in which people write things: x > 0 for 0 < x, a < b < c, and "for all i in [n]"."""

from fractions import Fraction

from ada_verify.kernel.sorts import BOOL, REAL
from ada_verify.notation.phrases import Phrase, new_letter

ZERO, ONE = (Phrase("number", (), Fraction(value)) for value in (0, 1))
_UNDEFINED = Phrase("div", (ONE, ZERO))
_INFINITY = Phrase("inf")
_MINUS_INFINITY = Phrase("neg", (_INFINITY,))
_MIRRORED = {"le": "ge", "lt": "gt"}
_OVER_A_RANGE = {"sum_between": "series", "product_between": "product", "every": "every"}
_LINKS = ("le", "lt", "eq")


def idiom(p: Phrase) -> Phrase:
    """The same meaning, perhaps under an operation that only printers know."""
    match p:
        case Phrase("defined") if (usual := _construct(p)) is not None:
            return usual
        case Phrase("call", (Phrase("var") as sequence, _)) if is_sequence(sequence):
            return Phrase("term", p.args)
        case Phrase("le" | "lt", (left, right)) if left.op == "number" and right.op != "number":
            return Phrase(_MIRRORED[p.op], (right, left))
        case Phrase("not", (Phrase("eq", sides),)):
            return Phrase("ne", sides)
        case Phrase("not", (Phrase("forall", (Phrase("lambda", (x, Phrase("not", (body,)))),)),)):
            return Phrase("exists", (Phrase("lambda", (x, body)),))
        case Phrase("if", (event, yes, no)) if (event, no) == (Phrase("le", (ZERO, yes)), _UNDEFINED):
            return idiom(yes)  # The body of a Density, which has no value where it is negative.
        case Phrase("if", (event, yes, no)) if (yes, no) == (ONE, ZERO):
            return Phrase("indicator", (event,))
        case Phrase("clip", (inner,)) if inner in (ZERO, ONE) or idiom(inner).op == "indicator":
            return idiom(inner)
        case Phrase("expect", (law, Phrase("lambda", (x, body)))) if idiom(body).op == "indicator":
            return Phrase("chance", (law, Phrase("lambda", (x, _random_side_first(idiom(body).args[0], x)))))
        case Phrase("and", (Phrase("integer", (n,)), Phrase("le", (least, same)))) if same == n:
            return Phrase({ZERO: "natural", ONE: "counting"}[least], (n,)) if least in (ZERO, ONE) else p
        case Phrase("and", (left, Phrase("lt", (i, n)))) if idiom(left) == Phrase("natural", (i,)):
            return Phrase("index", (i, n))
    return p


def is_sequence(variable: Phrase) -> bool:
    """Whether it is a sequence of a user's statement. The one whose terms are x_1, x_2, ... is called x_."""
    return variable.sort != REAL and bool(variable.label.rstrip("'").endswith("_"))


def _construct(p: Phrase) -> Phrase | None:
    """The sums, integrals, means and divergences of users' statements, as they are typed."""
    match p.label, p.args:
        case "factorial", (_,):
            return Phrase("factorial", p.args)
        case "binomial", (_, _):
            return Phrase("binomial", p.args)
        case "sum_between" | "product_between" | "every", (f, low, high):
            return Phrase(_OVER_A_RANGE[p.label], (*opened(f, p, "i"), low, high))
        case "series_of" | "series_from" | "series_up_to", (f, *ends) if p.sort == REAL:
            lower = [_MINUS_INFINITY] * (p.label != "series_from")
            return Phrase("series", (*opened(f, p, "i"), *lower, *ends, _INFINITY)[:4])
        case "integral_of" | "integral_above" | "integral_below" | "integral_between", (f, *ends) if (
            p.sort == REAL
        ):
            lower = [_MINUS_INFINITY] * (p.label in ("integral_of", "integral_below"))
            return Phrase("integral", (*opened(f, p, "x"), *lower, *ends, _INFINITY)[:4])
        case "total_mass", (f,):
            return Phrase("integral", (*opened(f, p, "x"), _MINUS_INFINITY, _INFINITY))
        case "Density", (f, *point):
            law = Phrase("Density", opened(f, p, "x")[::-1])
            return Phrase("call", (law, *point)) if point else law
        case "mean_of_densities" | "mean_of_masses", (law, f, *_) if p.sort == REAL:
            return idiom(Phrase("expect", (law, Phrase("lambda", opened(f, p, "X")))))
        case "mean_of_bodies", (body, f):
            return _construct(Phrase("defined", (_density(body), f), "mean_of_densities"))
        case "KL_of_bodies" | "Renyi_of_bodies", (*order, first, second):
            return Phrase(p.label.removesuffix("_of_bodies"), (*order, _density(first), _density(second)))
    name, _, weights = p.label.partition("_of_")
    if name in ("KL", "TV", "Renyi") and weights in ("densities", "masses"):
        return Phrase(name, p.args[: -1 if weights == "masses" else None])
    return None


def _density(body: Phrase) -> Phrase:
    return Phrase("defined", (body,), "Density", body.sort)


def opened(f: Phrase, whole: Phrase, letter: str) -> tuple[Phrase, ...]:
    """A function's variable and body."""
    if f.op == "lambda":
        return f.args
    x = new_letter(letter, f.sort.args[0], {part.label for part, _ in whole.walk()})
    return x, f.applied_to(x)


def _random_side_first(event: Phrase, x: Phrase) -> Phrase:
    if event.op in _MIRRORED and x not in event.args[0].variables:
        return Phrase(_MIRRORED[event.op], event.args[::-1])
    return event


def conjuncts(p: Phrase) -> list[Phrase]:
    """`i in [n]` is a conjunction too, but reads as one."""
    if p.op != "and" or idiom(p).op != "and":
        return [p]
    return [part for side in p.args for part in conjuncts(side)]


def conjunction(parts: list[Phrase]) -> Phrase:
    first, *rest = parts
    return Phrase("and", (first, conjunction(rest)), sort=BOOL) if rest else first


def chained(parts: list[Phrase]) -> list[Phrase]:
    """Neighbouring comparisons that share a side become one `chain`, whose label lists its relations."""
    joined: list[Phrase] = []
    for part in parts:
        last = joined[-1] if joined else ZERO
        meets = part.op in _LINKS and last.op in (*_LINKS, "chain") and last.args[-1] == part.args[0]
        if meets and part.args[0].op != "number":
            relations = last.label if last.op == "chain" else (last.op,)
            joined[-1] = Phrase("chain", (*last.args, part.args[1]), (*relations, part.op), BOOL)
        else:
            joined.append(part)
    return joined


def quantified(p: Phrase) -> tuple[list[Phrase], Phrase]:
    """The variables of a run of like quantifiers, each with its range if it is an index, and the body."""
    kind, variables, body = p.op, [], p
    while (body if body is p else idiom(body)).op == kind:
        x, body = idiom(body).args[0].args
        variables.append(x)
    if body.op != ("implies" if kind == "forall" else "and"):
        return variables, body
    conditions = conjuncts(body.args[0] if kind == "forall" else body)
    ranges = {c.args[0]: c for c in map(idiom, conditions) if c.op == "index" and c.args[0] in variables}
    rest = [condition for condition in conditions if idiom(condition) not in ranges.values()]
    if kind == "forall":
        body = Phrase("implies", (conjunction(rest), body.args[1])) if rest else body.args[1]
    elif rest:
        body = conjunction(rest)
    return [ranges.get(x, x) for x in variables], body


def without_sign(product: Phrase) -> Phrase | None:
    """x y, if the product is (-x) y or (-x)/y."""
    if product.op == "neg":
        return product.args[0]
    if product.op == "number" and product.label < 0:
        return Phrase("number", (), -product.label)
    if product.op in ("mul", "div") and (positive := without_sign(product.args[0])) is not None:
        return Phrase(product.op, (positive, product.args[1]))
    return None
