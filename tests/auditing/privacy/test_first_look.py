"""A gross fault gets its verdict within 150 calls, which is all that slow code may have time for."""

import pytest

from ada_verify import audit

TABLE = {"columns": "x=0..1", "neighbours": "add-remove"}


@pytest.mark.parametrize(
    "claim", [{"epsilon": 1}, {"epsilon": 1, "delta": 1e-6}, {"mu": 1}, {"rho": 0.5}, {"kl": 0.5}]
)
@pytest.mark.parametrize("calls", [150, None])
def test_an_exact_answer_is_caught_under_every_claim(claim, calls):
    for result in (
        audit(len, **TABLE, **claim, calls=calls),
        audit("empirical", n=100, k=5, **claim, calls=calls),
    ):
        assert (result.verdict, result.calls <= 150) == ("violated", True)


def test_the_leak_may_lie_beside_noise_and_in_the_second_of_the_smallest_pairs():
    def count_of_zeros(data, rng):
        return {"rows": len(data) + rng.laplace(0, 2), "zeros": int((data == 0).sum())}

    (claim,) = audit(count_of_zeros, **TABLE, epsilon=1, calls=150).claims
    assert (claim.verdict, 'answer["zeros"]' in claim.event) == ("violated", True)


def test_correct_code_neither_passes_nor_fails_on_so_few_calls():
    assert (
        audit(lambda data, rng: len(data) + rng.laplace(), **TABLE, epsilon=2, calls=150).verdict
        == "undecided"
    )


@pytest.mark.parametrize(("noise", "calls"), [(0, 100), (0.3, 700)])
def test_a_given_pair_needs_no_search(project, noise, calls):
    project.write("a.csv", "x\n1\n2\n")
    project.write("b.csv", "x\n1\n")
    options = {"pair": ("a.csv", "b.csv"), "neighbours": "add-remove", "epsilon": 1, "calls": calls}
    assert audit(lambda data, rng: len(data) + noise * rng.laplace(), **options).verdict == "violated"
