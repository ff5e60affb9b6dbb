"""Results in a notebook: typeset, with users' text as text, and a short repr."""

import re
import sys
from dataclasses import replace
from html import unescape
from pathlib import Path

import cmarkgfm
import nbformat
import pytest
import sympy
from cmarkgfm.cmark import Options
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

from ada_verify import audit, derive, explore
from ada_verify.notation.reading.parser import parse
from ada_verify.proofs.rules.sympy_bridge import exported
from ada_verify.verifying.result import VerifyResult

TOUR = Path(__file__).parents[1] / "examples" / "tour.ipynb"


def rendered(result):
    return cmarkgfm.github_flavored_markdown_to_html(result._repr_markdown_(), Options.CMARK_OPT_UNSAFE)


@pytest.mark.parametrize(
    "text", ["<img src=x> *a* [b](c) | &lt;", "$x$ \\(y\\) <img src=x>", "` ``\n```\n\n<img src=x> *a*"]
)
def test_users_text_stays_text(text):
    audited = audit("empirical", n=10, k=1, epsilon=1)
    explored = explore("empirical", n=10, k=3, attack="reconstruction", runs=2)
    point = replace(explored, params={text: text})
    claims = (replace(audited.claims[0], verdict="undecided", reason=text, analyst=text),)
    for result in (
        replace(audited, target=text, notes=(text,), claims=claims),
        replace(point, target=text, exception=text, analyst=text, swept=text, sweep=(point,)),
        VerifyResult("undecided", None, text, text, {"label": text}, (), (), "0", paths=(text,)),
    ):
        page = rendered(result)
        assert not re.search("<(img|em|a)\\b", page)
        assert "$" not in re.sub("<code.*?</code>", "", page, flags=re.DOTALL)
        assert " ".join(text.split()) in " ".join(unescape(page).split())
        assert len(repr(result)) < 160


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("abs(x) + sqrt(x^2)/3", "Abs(x) + sqrt(x**2)/3"),
        ("min(x, y) - max(x, 1) + floor(x)*ceil(y)", "Min(x, y) - Max(x, 1) + floor(x)*ceiling(y)"),
        ("binomial(n, k)/n!", "binomial(n, k)/factorial(n)"),
        ("log2(x) + Phi(0)*pi*e", "log(x)/log(2) + pi*E/2"),
        ("cosh(x)", "(exp(x) + exp(-x))/2"),
    ],
)
def test_a_value_goes_to_sympy_with_no_assumption(written, expected):
    assert exported(parse(written, "number").term) == sympy.sympify(expected)


@pytest.mark.slow
def test_a_derived_value_is_there_only_if_it_was_proved():
    least = derive("a/s + s", minimise="s", given="s > 0, a > 0")
    assert (least.latex, least.sympy) == (r"2 \, \sqrt{a}", 2 * sympy.sqrt(sympy.Symbol("a")))
    assert repr(least) == "<DeriveResult verdict='proved', value='2*sqrt(a)', at='sqrt(a)'>"
    assert r"is $2 \, \sqrt{a}$, at $\sqrt{a}$" in least._repr_markdown_()
    unattained = derive("1/x", minimise="x", given="x > 0")
    assert (unattained.latex, unattained.sympy) == (None, None)
    assert unattained.reason in unescape(rendered(unattained))


@pytest.mark.slow
def test_the_example_notebook_runs(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(TOUR, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("import sys; print(sys.executable)"))
    # With no folders to look in, Jupyter starts this interpreter and not one that the machine has registered.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, km=kernel, resources={"metadata": {"path": str(tmp_path)}})
    client.execute(cleanup_kc=True)
    *outputs, interpreter = (output for cell in notebook.cells for output in cell.get("outputs", []))
    assert interpreter.text.strip() == sys.executable
    shown = [output.data for output in outputs if "text/markdown" in output.get("data", {})]
    expected = [
        r"**proved:** $\log(x) \le x - 1$",
        "- fails at ` x = ",
        r"\frac{d}{b}",
        r"$\varepsilon = \frac{k}{",
        "**violated:** ` empirical",
        "- **error:** 0.",
        "| centred-bound |",
    ]
    for data, part in zip(shown, expected, strict=True):
        assert part in data["text/markdown"]
        assert re.fullmatch(r"<\w+ .{,120}>", data["text/plain"])
