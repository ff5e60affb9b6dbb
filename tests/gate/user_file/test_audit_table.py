"""Audit tables, whose claims may be formulas."""

from fractions import Fraction

import pytest
from written_tables import AUDIT

from ada_verify import InputError
from ada_verify.auditing.saved_file import save
from ada_verify.gate.user_file.parameters import numbers_in
from ada_verify.gate.user_file.statements_file import UsersFile
from ada_verify.kernel.terms import as_term, variable
from ada_verify.targets.loading import Target

slow = pytest.mark.slow


@slow
def test_an_audit_takes_its_claim_as_a_formula(checked):
    claims = checked(
        '[[derive]]\nname = "one"\nvalue = "KL(Normal(0, sigma), Normal(1/n, sigma))"\n'
        + 'given = "sigma > 0, n > 0"\n'
        + f'{AUDIT}kl = "k*one"\n{AUDIT}name = "tight"\nkl = "one/2"\n'
    )
    assert [(claims[name].verdict, claims[name].value) for name in ("audit-1", "tight")] == [
        ("passed", "kl = 1"),
        ("violated", "kl = 0.25"),
    ]


def test_an_audits_own_delta_is_that_of_its_formula():
    values = numbers_in({"delta": 0.5, "beta": 0.25, "params": {"beta": 2}})
    expected = {"delta": Fraction(1, 2), "delta'": Fraction(1, 2), "beta": 2, "beta'": Fraction(1, 4)}
    assert values == {variable(name): as_term(value) for name, value in expected.items()}


def test_an_audit_table_overwrites_only_a_saved_audit(tmp_path):
    (tmp_path / "paper.toml").write_text(AUDIT + 'kl = 1\nsave = "package.json"')
    (tmp_path / "package.json").write_text('{"name": "mine"}')
    with pytest.raises(InputError, match=r"would overwrite package\.json"):
        UsersFile(tmp_path / "paper.toml")
    save(tmp_path / "package.json", "tables", Target("laplace"), None, {})
    assert UsersFile(tmp_path / "paper.toml").file.code_tables[0].name == "audit-1"
