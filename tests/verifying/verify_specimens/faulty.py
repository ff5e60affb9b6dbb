"""Mechanisms that can be read, and that break their claims."""

from verify_specimens.correct import Budgeted, GaussianQuota, Laplace, NoisyMax, Sparse1


class NoisyMaxWithScore(NoisyMax):
    def answer(self, query):
        return self.best(query)


class OneTooMany(Budgeted):
    def answer(self, query):
        if self.spent > self.epsilon:
            return None
        self.spent += self.each
        return query(self.sample).mean() + self.rng.laplace(0, 1 / (self.each * len(self.sample)))


class ReusedNoise:
    def __init__(self, sample, rng, scale):
        self.sample, self.noise = sample, rng.laplace(0, scale)

    def answer(self, query):
        return query(self.sample).mean() + self.noise


class RoundedFirst(Laplace):
    def answer(self, query):
        return round(query(self.sample).mean(), 1) + self.rng.laplace(0, self.scale)


class RaisesOnZero(Laplace):
    def answer(self, query):
        mean = query(self.sample).mean()
        if mean == 0:
            raise ValueError("no record matches")
        return mean + self.rng.laplace(0, self.scale)


class LeaksByType(Laplace):
    def answer(self, query):
        return 0 if query(self.sample).mean() > 0.5 else 0.0


class HalfTheSample(Laplace):
    def answer(self, query):
        return query(self.sample[: len(self.sample) // 2]).mean() + self.rng.laplace(0, self.scale)


class RareLeak(Laplace):
    """Leaks in one round of a billion, which no audit would see."""

    def answer(self, query):
        mean, noise = query(self.sample).mean(), self.rng.laplace(0, self.scale)
        return mean if noise > 20 * self.scale else mean + noise


class LateLeak(GaussianQuota):
    """Leaks after a million refusals."""

    def answer(self, query):
        self.left -= 1
        if self.left < -1_000_000:
            return query(self.sample).mean()
        return None if self.left < 0 else self.rng.normal(query(self.sample).mean(), self.scale)


class GaussianSparse(Sparse1):
    """Sparse vector's shifts, at the prices of normal noise, are no proof."""

    def __init__(self, sample, rng, scale):
        self.sample, self.rng, self.scale = sample, rng, scale
        self.bar, self.done = 0.5 + rng.normal(0, scale), False

    def answer(self, query):
        if self.done:
            return None
        self.done = self.rng.normal(query(self.sample).mean(), self.scale) >= self.bar
        return self.done
