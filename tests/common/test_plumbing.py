"""Numbers as people type them, formulas as numbers, and files that are written whole or not at all."""

import math
from fractions import Fraction

import numpy as np
import pytest

from ada_verify import InputError, bounds
from ada_verify.cli.options import count, number
from ada_verify.common.files import read_text, require_writable, write_atomically


@pytest.mark.parametrize(
    "typed", ["1000000", "1e6", "1E+6", "1_000_000", "1,000,000", "1 000 000", " 1000000.0 "]
)
def test_a_million(typed):
    assert count(typed) == 10**6


@pytest.mark.parametrize("typed", ["1.000", "1,5", "10,00,000", "1.5", "1e999", "nan", "", "ten"])
def test_what_is_not_clearly_a_whole_number_is_refused(typed):
    with pytest.raises(ValueError, match=r"ambiguous|not a whole number"):
        count(typed)


@pytest.mark.parametrize("typed", ["0.05", ".05", "5e-2", "5e−2", "5%", "1/20"])
def test_one_in_twenty(typed):
    assert number(typed) == 0.05


@pytest.mark.parametrize("typed", ["0,05", "1/0", "%", "five"])
def test_what_is_not_a_number_is_refused(typed):
    with pytest.raises(ValueError, match=r"comma|not a number"):
        number(typed)


@pytest.mark.parametrize("n", [100, 100.0, np.int64(100), np.float32(100), Fraction(100)])
def test_a_formula_takes_any_kind_of_number(n):
    assert bounds.transcript_kl(n=n, k=8, sigma=0.5) == pytest.approx(0.0016, rel=1e-15)


@pytest.mark.parametrize("sigma", [0, -1, math.nan, math.inf])
def test_a_formula_refuses_a_point_outside_its_domain(sigma):
    with pytest.raises(InputError, match="sigma"):
        bounds.transcript_kl(n=100, k=8, sigma=sigma)


@pytest.mark.parametrize("mu", [1e-8, 1e-15, 1e-40])
def test_a_formula_that_cancels_keeps_its_digits(mu):
    slope = bounds.gaussian_profile(mu=mu, epsilon=0) / mu
    assert slope == pytest.approx(1 / math.sqrt(2 * math.pi), rel=1e-9)


def test_a_failed_write_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match="cannot write"):
        write_atomically(tmp_path / "taken", "text")
    assert [file.name for file in tmp_path.iterdir()] == ["taken"]


def test_a_path_under_a_file_is_refused_early(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a writable folder"):
        require_writable(tmp_path / "file" / "below" / "out.xml")


def test_reading_skips_a_byte_order_mark_and_names_another_encoding(tmp_path):
    path = tmp_path / "notes.toml"
    path.write_text("ε", encoding="utf-8-sig")
    assert read_text(path, max_bytes=10) == "ε"
    path.write_text("ε", encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_text(path, max_bytes=10)
    with pytest.raises(InputError, match="limit"):
        read_text(path, max_bytes=1)
