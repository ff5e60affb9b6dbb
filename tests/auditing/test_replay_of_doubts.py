"""A replay tests the shape of normal noise again, so it does not pass code that the audit doubted."""

from ada_verify import audit, replay

# This is the least standard deviation of normal noise that keeps the claim.
SIGMA = 4.2247


class Count:
    batched = True

    def __init__(self, sample, rng, sigma, runs=None):
        self.answer = lambda query: query(sample).sum(axis=-1) + rng.normal(0, sigma, runs)


def test_too_little_normal_noise_replays_as_doubted_or_violated_until_it_is_repaired(tmp_path):
    saved, claim = tmp_path / "doubt.json", {"n": 10, "k": 1, "epsilon": 1, "delta": 1e-6}
    assert audit(Count, **claim, params={"sigma": SIGMA / 2}, calls=30_000, save=saved).verdict == "undecided"
    (doubted,) = replay(saved, target=Count, calls=30_000).claims
    assert doubted.verdict == "undecided"
    assert "the noise looks normal" in doubted.evidence
    assert replay(saved, target=Count, calls=2_000_000).verdict == "violated"
    assert replay(saved, target=Count, params={"sigma": 0.75 * SIGMA}).verdict == "undecided"
    assert replay(saved, target=Count, params={"sigma": SIGMA}).verdict == "passed"
