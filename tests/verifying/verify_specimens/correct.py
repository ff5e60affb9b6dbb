"""Mechanisms as a user would write them. All are private, apart from sparse vector's variants 3 to 6."""

import numpy as np


class Laplace:
    def __init__(self, sample, rng, scale):
        self.sample, self.rng, self.scale = sample, rng, scale

    def answer(self, query):
        return query(self.sample).mean() + self.rng.laplace(0, self.scale)


class ClippedLaplace(Laplace):
    def answer(self, query):
        return min(1, max(0, query(self.sample).mean() + self.rng.laplace(0, self.scale)))


class RoundedLaplace(Laplace):
    def answer(self, query):
        return round(self.rng.laplace(np.mean(query(self.sample)), self.scale), 2)


class NoisyCount(Laplace):
    def answer(self, query):
        return query(self.sample).sum() + self.rng.laplace(scale=self.scale)


class Gaussian(Laplace):
    def answer(self, query):
        return query(self.sample).mean() + self.rng.normal(0, self.scale)


class ClippedRoundedGaussian(Laplace):
    def answer(self, query):
        return np.round(np.clip(query(self.sample).mean() + self.rng.normal(0, self.scale), 0, 1), 2)


class Budgeted:
    def __init__(self, sample, rng, epsilon, each):
        self.sample, self.rng, self.epsilon, self.each = sample, rng, epsilon, each
        self.spent = 0

    def answer(self, query):
        if self.spent + self.each > self.epsilon:
            raise RuntimeError("the budget is spent")
        self.spent += self.each
        return query(self.sample).mean() + self.rng.laplace(0, 1 / (self.each * len(self.sample)))


class GaussianQuota:
    def __init__(self, sample, rng, scale, quota):
        self.sample, self.rng, self.scale, self.left = sample, rng, scale, quota

    def answer(self, query):
        if self.left == 0:
            return None
        self.left -= 1
        return self.rng.normal(query(self.sample).mean(), self.scale)


class Sparse1:
    """Variant 1 of Lyu, Su and Li (2017). The others change the scales, or what an answer holds."""

    def __init__(self, sample, rng, epsilon, threshold, cutoff):
        if epsilon <= 0:
            raise ValueError(f"epsilon must be positive, not {epsilon}")
        self.sample, self.rng, self.threshold, self.cutoff = sample, rng, threshold, cutoff
        self.unit = 1 / (epsilon * len(sample))
        self.bar_scale, self.scale = self.scales()
        self.bar, self.count = threshold + rng.laplace(0, self.bar_scale), 0

    def scales(self):
        return 2 * self.unit, 4 * self.cutoff * self.unit

    def above(self, mean, noisy):
        return True

    def answer(self, query):
        if self.count >= self.cutoff:
            return None
        mean = query(self.sample).mean()
        noisy = mean + self.rng.laplace(0, self.scale)
        if noisy >= self.bar:
            self.count += 1
            return self.above(mean, noisy)
        return False


class Sparse2(Sparse1):
    def scales(self):
        return 2 * self.cutoff * self.unit, 4 * self.cutoff * self.unit

    def above(self, mean, noisy):
        self.bar = self.threshold + self.rng.laplace(0, self.bar_scale)
        return True


class NumericSparse(Sparse1):
    def scales(self):
        return 3 * self.unit, 6 * self.cutoff * self.unit

    def above(self, mean, noisy):
        return mean + self.rng.laplace(0, 3 * self.cutoff * self.unit)


class GapSparse(Sparse1):
    def above(self, mean, noisy):
        return noisy - self.bar


class Sparse3(Sparse1):
    def scales(self):
        return 2 * self.unit, 2 * self.cutoff * self.unit

    def above(self, mean, noisy):
        return noisy


class Sparse4(Sparse1):
    def scales(self):
        return 4 * self.unit, 4 * self.unit / 3


class Sparse5(Sparse1):
    def answer(self, query):
        return query(self.sample).mean() >= self.bar


class Sparse6(Sparse1):
    def answer(self, query):
        return query(self.sample).mean() + self.rng.laplace(0, 2 * self.unit) >= self.bar


class AdaptiveSparse:
    """After Ding, Wang, Zhang and Kifer (2019): an answer far above the bar costs half as much."""

    def __init__(self, sample, rng, epsilon, threshold, cutoff):
        self.sample, self.rng, self.epsilon, self.each = sample, rng, epsilon, epsilon / (2 * cutoff)
        self.bar, self.spent = threshold + rng.laplace(0, 2 / (epsilon * len(sample))), epsilon / 2

    def answer(self, query):
        if self.spent + self.each > self.epsilon:
            return None
        gap, scale = query(self.sample).mean() - self.bar, 2 / (self.each * len(self.sample))
        rough = gap + self.rng.laplace(0, 2 * scale)
        if rough >= 0.25:
            self.spent += self.each / 2
            return rough
        fine = gap + self.rng.laplace(0, scale)
        if fine >= 0:
            self.spent += self.each
            return fine
        return False


class Thresholdout:
    def __init__(self, sample, rng, threshold, sigma, budget):
        half = len(sample) // 2
        self.training, self.holdout, self.rng = sample[:half], sample[half:], rng
        self.threshold, self.sigma, self.budget = threshold, sigma, budget
        self.bar = threshold + rng.laplace(0, 2 * sigma)

    def answer(self, query):
        if self.budget < 1:
            return None
        training, holdout = query(self.training).mean(), query(self.holdout).mean()
        if abs(training - holdout) > self.bar + self.rng.laplace(0, 4 * self.sigma):
            self.budget -= 1
            self.bar = self.threshold + self.rng.laplace(0, 2 * self.sigma)
            return holdout + self.rng.laplace(0, self.sigma)
        return training


class NoisyMax(Laplace):
    """The grade that is nearest to the mean, by noisy scores."""

    GRADES = (0.2, 0.5, 0.8)

    def best(self, query):
        mean, winner, top = query(self.sample).mean(), None, 0.0
        for grade in self.GRADES:
            score = self.rng.laplace(-abs(mean - grade), self.scale)
            if winner is None or score > top:
                winner, top = grade, score
        return winner, top

    def answer(self, query):
        return self.best(query)[0]


class StreamingMax(Laplace):
    """Reports which of the first three queries was largest."""

    def __init__(self, sample, rng, scale):
        self.sample, self.rng, self.scale, self.round, self.winner, self.top = sample, rng, scale, 0, 0, 0.0

    def answer(self, query):
        if self.round >= 3:
            return self.winner
        score = self.rng.laplace(query(self.sample).mean(), self.scale)
        if self.round == 0 or score > self.top:
            self.winner, self.top = self.round, score
        self.round += 1
        return None


class ScaledAfterwards(Laplace):
    def answer(self, query):
        return query(self.sample).mean() + self.scale * self.rng.laplace()
