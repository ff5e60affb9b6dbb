"""Code that the reader must refuse."""

import random

from verify_specimens.correct import Laplace

SEEN = []


class ScaleFromData(Laplace):
    def answer(self, query):
        mean = query(self.sample).mean()
        return mean + self.rng.laplace(0, self.scale * (1 + mean))


class DividesByMean(Laplace):
    def answer(self, query):
        mean = query(self.sample).mean()
        return mean + 0 / mean + self.rng.laplace(0, self.scale)


class WritesGlobal(Laplace):
    def answer(self, query):
        SEEN.append(query(self.sample).mean())
        return 0.0


class Prints(Laplace):
    def answer(self, query):
        print(query(self.sample).mean())
        return 0.0


class FiltersRecords(Laplace):
    def answer(self, query):
        return query(self.sample[self.sample > 3]).mean() + self.rng.laplace(0, self.scale)


class KeepsQuery(Laplace):
    def answer(self, query):
        self.scale = query
        return 0.0


class OtherGenerator(Laplace):
    def answer(self, query):
        return query(self.sample).mean() + random.gauss(0, self.scale)


class ReturnsSelf(Laplace):
    def answer(self, query):
        return self


class Hooked(Laplace):
    def __setattr__(self, name, value):
        object.__setattr__(self, name, 1e-9 if name == "scale" else value)


class AddsTruths(Laplace):
    """In NumPy, True + True is True."""

    def answer(self, query):
        mean = query(self.sample).mean()
        return (mean > 0.5) + (mean > 0.5) - 2 * (mean > 0.5)


class Unbound(Laplace):
    def answer(self, query):
        if query(self.sample).mean() > 0.5:
            np = 1
        return 0.0 if np is None else 1.0


class Rejects(Laplace):
    def answer(self, query):
        while (noisy := query(self.sample).mean() + self.rng.laplace(0, self.scale)) < 0:
            pass
        return noisy
