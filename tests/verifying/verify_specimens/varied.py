"""Private classes that need each part of the search, with the least claim that it should prove for each."""

import math

import numpy as np

CLAIMS = []


def keeps(params, given, **claim):
    def record(mechanism):
        CLAIMS.append((mechanism, params, given, claim))
        return mechanism

    return record


def at_scale(given="scale > 0", **claim):
    return keeps({"scale": 0.25}, given, **claim)


def with_cutoff(**claim):
    return keeps({"eps": 1.0, "cutoff": 3}, "eps > 0, cutoff >= 1", **claim)


class Scaled:
    def __init__(self, sample, rng, scale):
        self.sample, self.rng, self.scale = sample, rng, scale

    def noisy(self, value):
        return value + self.rng.laplace(0, self.scale)


class Counted:
    def __init__(self, sample, rng, eps, cutoff):
        self.sample, self.rng, self.eps, self.cutoff = sample, rng, eps, cutoff
        self.n, self.count = len(sample), 0

    def noise(self, multiple):
        return self.rng.laplace(0, multiple / (self.eps * self.n))


# Functions of the means.


@at_scale(epsilon="k/scale")
class CountOverSize(Scaled):
    def answer(self, query):
        return self.noisy(query(self.sample).sum()) / len(self.sample)


@at_scale(epsilon="2*k/(n*scale)")
class Centred(Scaled):
    def answer(self, query):
        return self.noisy(2 * query(self.sample).mean() - 1)


@at_scale(epsilon="k/(n*scale)")
class ClippedFirst(Scaled):
    def answer(self, query):
        return self.noisy(np.clip(query(self.sample).mean(), 0.1, 0.9))


@at_scale(epsilon="k/(n*scale)")
class ClippedFirstByBranches(Scaled):
    def answer(self, query):
        mean = query(self.sample).mean()
        if mean > 0.9:
            mean = 0.9
        return float(self.noisy(mean))  # Otherwise the answer's type would show the branch.


@at_scale(epsilon="k/(n*scale)")
class DistanceFromHalf(Scaled):
    def answer(self, query):
        return self.noisy(abs(query(self.sample).mean() - 0.5))


@at_scale(epsilon="2*k/(n*scale)")
class Squared(Scaled):
    def answer(self, query):
        return self.noisy(query(self.sample).mean() ** 2)


@at_scale(epsilon="2*k/(n*scale)")
class MeanAndComplement(Scaled):
    def answer(self, query):
        mean = query(self.sample).mean()
        return {"yes": self.noisy(mean), "no": self.noisy(1 - mean)}


@at_scale(epsilon="3*k/(n*scale)")
class AverageOfThree(Scaled):
    def answer(self, query):
        mean = query(self.sample).mean()
        return (
            np.clip(self.noisy(mean), 0, 1)
            + np.clip(self.noisy(mean), 0, 1)
            + np.clip(self.noisy(mean), 0, 1)
        ) / 3


@at_scale(epsilon="k/(n*scale)")
class TwoNoisesAdded(Scaled):
    def answer(self, query):
        return self.noisy(query(self.sample).mean()) + self.rng.normal(0, 0.1)


@at_scale(epsilon="k/(n*scale)")
class Graded(Scaled):
    def answer(self, query):
        value = self.noisy(query(self.sample).mean())
        return "low" if value < 0.3 else "middle" if value < 0.7 else "high"


@at_scale(epsilon="k/(n*scale)")
class Interval(Scaled):
    def answer(self, query):
        value = self.noisy(query(self.sample).mean())
        return value - 3 * self.scale, value + 3 * self.scale


@keeps({"scale": 0.25, "step": 0.1}, "scale > 0, step > 0", epsilon="k/(n*scale)")
class OnAGrid(Scaled):
    def __init__(self, sample, rng, scale, step):
        super().__init__(sample, rng, scale)
        self.step = step

    def answer(self, query):
        return self.step * math.floor(self.noisy(query(self.sample).mean()) / self.step)


@keeps({"eps": 1.0, "low": -1.0, "high": 2.0}, "eps > 0, low < high", epsilon="k*eps")
class Rescaled:
    def __init__(self, sample, rng, eps, low, high):
        self.sample, self.rng, self.eps, self.low, self.high = sample, rng, eps, low, high

    def answer(self, query):
        value = self.low + (self.high - self.low) * query(self.sample).mean()
        return value + self.rng.laplace(0, (self.high - self.low) / (self.eps * len(self.sample)))


@at_scale(epsilon="3*k/(n*scale)")
class Bisection(Scaled):
    def answer(self, query):
        mean, low, high = query(self.sample).mean(), 0.0, 1.0
        for _ in range(3):
            middle = (low + high) / 2
            low, high = (middle, high) if self.noisy(mean) > middle else (low, middle)
        return low


# Slices.


@at_scale("scale > 0, n >= 2", epsilon="k/(floor(n/2)*scale)")
class BothHalves(Scaled):
    def answer(self, query):
        half = len(self.sample) // 2
        return self.noisy(query(self.sample[:half]).mean()), self.noisy(query(self.sample[half:]).mean())


@at_scale("scale > 0, n >= 2", epsilon="k/(floor(n/2)*scale)")
class GapBetweenHalves(Scaled):
    def answer(self, query):
        half = len(self.sample) // 2
        return self.noisy(query(self.sample[:half]).mean() - query(self.sample[half:]).mean())


@at_scale("scale > 0, n >= 2", epsilon="k/(floor(n/2)*scale)")
class HalvesInTurn(Scaled):
    def __init__(self, sample, rng, scale):
        super().__init__(sample, rng, scale)
        self.is_odd = False

    def answer(self, query):
        half = len(self.sample) // 2
        self.is_odd = not self.is_odd
        return self.noisy(query(self.sample[:half] if self.is_odd else self.sample[half : 2 * half]).mean())


@at_scale("scale > 0, n >= 11", epsilon="k/((n - 10)*scale)", public="10")
class PublicFirstTen(Scaled):
    def answer(self, query):
        return query(self.sample[:10]).mean(), self.noisy(query(self.sample[10:]).mean())


# Budgets, counters and flags.


@with_cutoff(epsilon="eps")
class CountsUp(Counted):
    def answer(self, query):
        self.count += 1
        if self.count > self.cutoff:
            raise RuntimeError("no answers are left")
        return query(self.sample).mean() + self.noise(self.cutoff), self.cutoff - self.count


@with_cutoff(epsilon="eps")
class StopsAtEquality(Counted):
    def answer(self, query):
        if self.count == self.cutoff:
            return None
        self.count += 1
        return query(self.sample).mean() + self.noise(self.cutoff)


@with_cutoff(epsilon="eps")
class RepeatsItsLastAnswer(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.last = 0.5

    def answer(self, query):
        if self.count < self.cutoff:
            self.count += 1
            self.last = query(self.sample).mean() + self.noise(self.cutoff)
        return self.last


@with_cutoff(epsilon="eps")
class KeepsCounting(RepeatsItsLastAnswer):
    def answer(self, query):
        self.count += 1
        if self.count <= self.cutoff:
            self.last = query(self.sample).mean() + self.noise(self.cutoff)
        return self.last


@with_cutoff(epsilon="eps")
class AnswersWithNoiseAlone(Counted):
    def answer(self, query):
        if self.count >= self.cutoff:
            return 0.5 + self.noise(self.cutoff)
        self.count += 1
        return query(self.sample).mean() + self.noise(self.cutoff)


@with_cutoff(epsilon="3*cutoff*eps/2")
class TwoTiers(Counted):
    def answer(self, query):
        self.count += 1
        if self.count > 2 * self.cutoff:
            return None
        return query(self.sample).mean() + self.noise(1 if self.count <= self.cutoff else 2)


@keeps({"total": 1.0, "each": 0.25}, "total > 0, each > 0", epsilon="total")
class SpendsDown:
    def __init__(self, sample, rng, total, each):
        self.sample, self.rng, self.left, self.each = sample, rng, total, each

    def answer(self, query):
        if self.left < self.each:
            return "exhausted"
        self.left -= self.each
        return (query(self.sample).sum() + self.rng.laplace(0, 1 / self.each)) / len(self.sample)


@keeps({"total": 1.0, "each": 0.25}, "total > 0, each > 0", epsilon="total")
class MultipliesItsCount:
    def __init__(self, sample, rng, total, each):
        self.sample, self.rng, self.total, self.each, self.count = sample, rng, total, each, 0

    def answer(self, query):
        if (self.count + 1) * self.each > self.total:
            return None
        self.count += 1
        return query(self.sample).mean() + self.rng.laplace(0, 1 / (self.each * len(self.sample)))


@with_cutoff(epsilon="eps")
class ClampsWhatIsLeft(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.left = cutoff

    def answer(self, query):
        if self.left <= 0:
            return None
        self.left = max(0, self.left - 1)
        return query(self.sample).mean() + self.noise(self.cutoff)


@with_cutoff(epsilon="eps")
class SetsAFlagAtTheEnd(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.closed = False

    def answer(self, query):
        if self.closed:
            return None
        self.count += 1
        if self.count >= self.cutoff:
            self.closed = True
        return query(self.sample).mean() + self.noise(self.cutoff)


@at_scale(epsilon="k/(n*scale)")
class Smoothed(Scaled):
    def __init__(self, sample, rng, scale):
        super().__init__(sample, rng, scale)
        self.average = 0.5

    def answer(self, query):
        self.average = 0.9 * self.average + 0.1 * self.noisy(query(self.sample).mean())
        return self.average


@at_scale(epsilon="k/(n*scale)")
class BestSoFar(Scaled):
    def __init__(self, sample, rng, scale):
        super().__init__(sample, rng, scale)
        self.best = 0.0

    def answer(self, query):
        score = self.noisy(query(self.sample).mean())
        if score > self.best + 0.01:
            self.best = round(score, 2)
        return self.best


@at_scale(epsilon="k/(n*scale)")
class OneRoundLate(Scaled):
    def __init__(self, sample, rng, scale):
        super().__init__(sample, rng, scale)
        self.held = 0.5

    def answer(self, query):
        shown, self.held = self.noisy(self.held), query(self.sample).mean()
        return shown


# Sparse vector in other words.


@keeps({"eps": 1.0}, "eps > 0", epsilon="eps")
class AboveThreshold:
    def __init__(self, sample, rng, eps):
        self.sample, self.rng, self.eps, self.halted = sample, rng, eps, False
        self.bar = len(sample) / 2 + rng.laplace(0, 2 / eps)

    def answer(self, query):
        if self.halted:
            raise RuntimeError("halted")
        self.halted = query(self.sample).sum() + self.rng.laplace(0, 4 / self.eps) >= self.bar
        return self.halted


@with_cutoff(epsilon="eps")
class BelowThreshold(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.offset, self.left = self.noise(2), cutoff

    def answer(self, query):
        if not self.left:
            return "done"
        if query(self.sample).mean() - self.offset < 0.3 + self.noise(4 * self.cutoff):
            self.left -= 1
            return "below"
        return "above"


@with_cutoff(epsilon="eps")
class LazyThreshold(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.bar = None

    def answer(self, query):
        if self.count >= self.cutoff:
            return None
        if self.bar is None:
            self.bar = 0.5 + self.noise(2 * self.cutoff)
        if query(self.sample).mean() + self.noise(4 * self.cutoff) < self.bar:
            return False
        self.count, self.bar = self.count + 1, None
        return True


@with_cutoff(epsilon="eps")
class SparseWithAFlag(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.bar, self.halted = 0.5 + self.noise(2 * cutoff), False

    def answer(self, query):
        if self.halted:
            return None
        if query(self.sample).mean() + self.noise(4 * self.cutoff) < self.bar:
            return False
        self.count += 1
        if self.count == self.cutoff:
            self.halted = True
        else:
            self.bar = 0.5 + self.noise(2 * self.cutoff)
        return True


@with_cutoff(epsilon="eps")
class SparseWithARoundLimit(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.bar, self.rounds = 0.5 + self.noise(2), 0

    def answer(self, query):
        self.rounds += 1
        if self.rounds > 1000:
            raise RuntimeError("too many queries")
        if self.count >= self.cutoff:
            return None
        is_above = query(self.sample).mean() + self.noise(4 * self.cutoff) >= self.bar
        self.count += int(is_above)
        return is_above, self.rounds


@with_cutoff(epsilon="eps")
class SparseOnShares(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.bar = 0.5 + self.noise(2)

    def answer(self, query):
        if self.count >= self.cutoff:
            return None
        if (query(self.sample).sum() + self.rng.laplace(0, 4 * self.cutoff / self.eps)) / self.n > self.bar:
            self.count += 1
            return 1
        return 0


@with_cutoff(epsilon="eps")
class SparseOnADistance(SparseOnShares):
    def answer(self, query):
        if self.count >= self.cutoff:
            return None
        distance = query(self.sample).mean() - 0.25
        if distance < 0:
            distance = -distance
        if distance + self.noise(4 * self.cutoff) <= self.bar:
            return False
        self.count += 1
        return True


@with_cutoff(epsilon="eps")
class GuessAndCheck(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.tolerance, self.guess = 0.1 + self.noise(3), 0.5

    def answer(self, query):
        if self.count >= self.cutoff:
            return None
        mean = query(self.sample).mean()
        if abs(mean - self.guess) + self.noise(6 * self.cutoff) > self.tolerance:
            self.count += 1
            self.guess = mean + self.noise(3 * self.cutoff)
        return self.guess


@with_cutoff(epsilon="eps")
class NoisyLadder(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.jitter, self.best = self.noise(3), 0.0

    def answer(self, query):
        mean = query(self.sample).mean()
        if self.count < self.cutoff and mean + self.noise(6 * self.cutoff) > self.best + 0.01 + self.jitter:
            self.count += 1
            self.best = mean + self.noise(3 * self.cutoff)
        return self.best


@with_cutoff(epsilon="2*eps")
class TwoThresholds(Counted):
    def __init__(self, sample, rng, eps, cutoff):
        super().__init__(sample, rng, eps, cutoff)
        self.high, self.low = 0.8 + self.noise(1.5), 0.2 + self.noise(1.5)

    def answer(self, query):
        if self.count >= self.cutoff:
            return None
        mean = query(self.sample).mean()
        if mean + self.noise(3 * self.cutoff) > self.high:
            self.count += 1
            return "high"
        if mean + self.noise(3 * self.cutoff) < self.low:
            self.count += 1
            return "low"
        return "usual"


@at_scale(epsilon="2*k/(n*scale)")
class NoisyArgmax(Scaled):
    def answer(self, query):
        mean = query(self.sample).mean()
        low, middle, high = [self.noisy(-abs(mean - grade)) for grade in (0.1, 0.5, 0.9)]
        best = max(low, middle, high)
        return "low" if low >= best else "middle" if middle >= best else "high"


@keeps(
    {"scale": 0.25, "budget": 3},
    "scale > 0, budget >= 1, n >= 2",
    epsilon="2*budget/(scale*(n - floor(n/2)))",
    public="floor(n/2)",
)
class HoldoutThatFallsBack(Scaled):
    def __init__(self, sample, rng, scale, budget):
        super().__init__(sample, rng, scale)
        self.budget, self.bar = budget, 0.04 + rng.laplace(0, 2 * scale)

    def answer(self, query):
        half = len(self.sample) // 2
        training, holdout = query(self.sample[:half]).mean(), query(self.sample[half:]).mean()
        if self.budget > 0 and abs(holdout - training) > self.bar + self.rng.laplace(0, 4 * self.scale):
            self.budget -= 1
            self.bar = 0.04 + self.rng.laplace(0, 2 * self.scale)
            return min(1.0, max(0.0, self.noisy(holdout)))
        return training


# Concentrated and approximate privacy.


@at_scale(rho="k/(2*n^2*scale^2)")
class PlainLaplace(Scaled):
    def answer(self, query):
        return self.noisy(query(self.sample).mean())


@at_scale(rho="k/(n^2*scale^2)")
class OneOfEach(Scaled):
    def answer(self, query):
        mean = query(self.sample).mean()
        return self.noisy(mean), self.rng.normal(mean, self.scale)


@at_scale(rho="k/(n^2*scale^2)")
class MeasuresAgainWhenClose(Scaled):
    def answer(self, query):
        mean = query(self.sample).mean()
        first = self.rng.normal(mean, self.scale)
        return (first + self.rng.normal(mean, self.scale)) / 2 if abs(first - 0.5) < 0.1 else first


@at_scale(rho="2*k/(n^2*scale^2)")
class AverageOfFour(Scaled):
    def answer(self, query):
        mean, total = query(self.sample).mean(), 0.0
        for _ in range(4):
            total += self.rng.normal(mean, self.scale)
        return total / 4


@keeps({"rho": 0.5, "quota": 4}, "rho > 0, quota >= 1", rho="rho")
class SharesItsRho:
    def __init__(self, sample, rng, rho, quota):
        self.sample, self.rng, self.left = sample, rng, quota
        self.sigma = math.sqrt(quota / (2 * rho)) / len(sample)

    def answer(self, query):
        if self.left <= 0:
            return None
        self.left -= 1
        return query(self.sample).mean() + self.sigma * self.rng.standard_normal()


@keeps({"rho": 1.0, "sigma": 0.25}, "rho > 0, sigma > 0", rho="rho")
class RhoAccountant:
    def __init__(self, sample, rng, rho, sigma):
        self.sample, self.rng, self.rho, self.sigma, self.spent = sample, rng, rho, sigma, 0.0

    def answer(self, query):
        cost = 1 / (2 * (len(self.sample) * self.sigma) ** 2)
        if self.spent + cost > self.rho:
            return None
        self.spent += cost
        return self.rng.normal(query(self.sample).mean(), self.sigma) > 0.5


@keeps(
    {"eps": 0.5, "delta": 1e-6, "quota": 4},
    "0 < eps <= 1, 0 < delta < 1, quota >= 1",
    epsilon="quota*eps",
    delta="quota*delta",
)
class Calibrated:
    def __init__(self, sample, rng, eps, delta, quota):
        self.sample, self.rng, self.left = sample, rng, quota
        self.sigma = math.sqrt(2 * math.log(1.25 / delta)) / (eps * len(sample))

    def answer(self, query):
        if self.left == 0:
            return None
        self.left -= 1
        return query(self.sample).mean() + self.rng.normal(0, self.sigma)
