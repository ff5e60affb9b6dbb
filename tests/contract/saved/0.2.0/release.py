"""The function that the saved table counterexample names. One user's many rows all count."""


def total(data, rng):
    return data["spend"].sum() + rng.laplace(0, 100)
