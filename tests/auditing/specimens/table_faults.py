"""Functions of tables that break their claim unless `repaired`. benchmarks/table_power.py audits them."""

import shlex
from functools import cache
from itertools import groupby

import numpy as np

# Each function, with the options of its audit. Unless stated, epsilon is 1 and neighbours are add-remove.
GROSS, FURTHER = {}, {}


def case(table, options):
    def register(function):
        usual = {"--neighbours": "add-remove", **({} if "--rho" in options else {"--epsilon": "1"})}
        more = [word for pair in usual.items() if pair[0] not in options for word in pair]
        table[function.__name__] = function, [*shlex.split(options), *more]
        return function

    return register


def whole_noise(rng, epsilon=1.0):
    return int(rng.geometric(1 - np.exp(-epsilon)) - rng.geometric(1 - np.exp(-epsilon)))


def private_median(values, rng):
    """The exponential mechanism over the gaps between values, in logarithms."""
    edges = np.r_[0, np.sort(np.clip(values[~np.isnan(values)], 0, 1)), 1]
    with np.errstate(divide="ignore"):
        scores = np.log(np.diff(edges)) - np.abs(np.arange(len(edges) - 1) - (len(edges) - 2) / 2) / 2
    gap = (scores + rng.gumbel(size=len(scores))).argmax()
    return rng.uniform(edges[gap], edges[gap + 1])


def median_of_diffprivlib(data):
    from diffprivlib import BudgetAccountant, tools

    return tools.median(data, epsilon=1, bounds=(0, 1), accountant=BudgetAccountant())


@case(GROSS, "--column spend=0..100")
def exact_count(data, rng, repaired=False):
    if repaired:
        return {"rows": len(data) + rng.laplace(0, 2), "total": data.sum() + rng.laplace(0, 200)}
    return {"rows": len(data), "total": data.sum() + rng.laplace(0, 100)}


@case(GROSS, "--column city=a,b --as frame")
def keys_from_data(data, rng, repaired=False):
    counts = data["city"].value_counts()
    return {city: counts.get(city, 0) + rng.laplace() for city in ("ab" if repaired else counts.index)}


@case(GROSS, "--column spend=0..100 --unit user:8")
def many_rows_a_user(data, rng, repaired=False):
    return data["spend"].sum() + rng.laplace(0, 800 if repaired else 100)


@case(GROSS, "--column x=0..1 --bits")
def textbook_laplace(data, rng, repaired=False):
    return float(len(data) + (whole_noise(rng) if repaired else rng.laplace()))


@case(GROSS, "--column x=0..1 --rows 1..100 --dirty")
def diffprivlib_median_of_nan(data, rng, repaired=False):
    return private_median(data, rng) if repaired else median_of_diffprivlib(data)


@case(GROSS, "--column x=0..1 --rows 1..10000")
def diffprivlib_median_of_many(data, rng, repaired=False):
    return private_median(data, rng) if repaired else median_of_diffprivlib(data)


@case(GROSS, "--column x=0..1 --column y=0,1,2 --neighbours replace --rows 3..100")
def diffprivlib_naive_bayes(data, rng, repaired=False):
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    if repaired:
        sums, counts = (np.bincount(y, each, 3) + rng.laplace(0, 4, 3) for each in (x, None))
        return sums / np.maximum(counts, 1)
    from diffprivlib import BudgetAccountant, models

    return (
        models.GaussianNB(epsilon=1, bounds=(0, 1), accountant=BudgetAccountant()).fit(x[:, None], y).theta_
    )


@cache
def thresholded_counts(threshold):
    import opendp.prelude as dp

    dp.enable_features("contrib")
    counts = dp.t.make_count_by(dp.vector_domain(dp.atom_domain(T=str)), dp.symmetric_distance())
    return counts >> dp.m.then_laplace_threshold(scale=1.0, threshold=threshold)


@case(GROSS, "--column key=a,b --delta 0.0364")
def opendp_threshold(data, rng, repaired=False):
    return dict(sorted(thresholded_counts(4 if repaired else 3)(data.tolist()).items()))


@case(FURTHER, "--column x=0..1")
def count_at_130_percent(data, rng, repaired=False):
    return len(data) + rng.laplace(0, 1 if repaired else 1 / 1.3)


@case(FURTHER, "--column x=0..100")
def budget_spent_twice(data, rng, repaired=False):
    scale = 2 if repaired else 1
    return {"count": len(data) + rng.laplace(0, scale), "sum": data.sum() + rng.laplace(0, 100 * scale)}


@case(FURTHER, "--column x=-1..1")
def mean_at_twice_its_budget(data, rng, repaired=False):
    scale = 2 if repaired else 1
    return (data.sum() + rng.laplace(0, scale)) / (len(data) + rng.laplace(0, scale))


@case(FURTHER, "--column x=-100..50")
def upper_bound_as_sensitivity(data, rng, repaired=False):
    return data.sum() + rng.laplace(0, 100 if repaired else 50)


@case(FURTHER, "--column x=-1..1 --neighbours replace")
def add_remove_noise_under_replacement(data, rng, repaired=False):
    return {"rows": len(data), "sum": data.sum() + rng.laplace(0, 2 if repaired else 1)}


@case(FURTHER, "--column city=a,b,c,d --neighbours replace")
def histogram_under_replacement(data, rng, repaired=False):
    return [(data == city).sum() + rng.laplace(0, 2 if repaired else 1) for city in "abcd"]


@case(FURTHER, "--column city=a,b,c,d --unit user:4 --as rows")
def unbounded_groups_a_user(data, rng, repaired=False):
    users = {city: {row["user"] for row in data if row["city"] == city} for city in "abcd"}
    return {city: len(users[city]) + rng.laplace(0, 4 if repaired else 1) for city in users}


@case(FURTHER, "--column city=a,b --as rows --rows 0..100 --dirty")
def missing_category_raises(data, rng, repaired=False):
    cities = [str(row["city"]) if repaired else row["city"] for row in data]
    return sum(city.strip() == "a" for city in cities) + rng.laplace()


@case(FURTHER, "--column plan=1,2,3 --dirty")
def missing_categories_counted_exactly(data, rng, repaired=False):
    return np.isnan(data).sum() + repaired * rng.laplace(0, 2), len(data) + rng.laplace(0, 2)


@case(FURTHER, "--column city=a,b")
def small_groups_hidden(data, rng, repaired=False):
    exact = {city: (data == city).sum() for city in "ab"}
    noisy = {city: count + rng.laplace() for city, count in exact.items()}
    return {city: count for city, count in noisy.items() if (noisy if repaired else exact)[city] >= 17}


@case(FURTHER, "--column city=a,b --neighbours replace --rows 50..200")
def small_groups_hidden_among_many(data, rng, repaired=False):
    exact = {city: (data == city).sum() for city in "ab"}
    noisy = {city: count + rng.laplace(0, 2) for city, count in exact.items()}
    return {city: count for city, count in noisy.items() if (noisy if repaired else exact)[city] >= 7}


@case(FURTHER, "--column city=a,b,c")
def sorted_by_true_count(data, rng, repaired=False):
    exact = {city: (data == city).sum() for city in "abc"}
    noisy = {city: count + rng.laplace() for city, count in exact.items()}
    return sorted(noisy.items(), key=lambda item: -(noisy if repaired else exact)[item[0]])


@case(FURTHER, "--column x=0..100:int")
def sum_overflows(data, rng, repaired=False):
    return int(data.sum(dtype=np.int64 if repaired else np.int16)) + rng.laplace(0, 100)


@case(FURTHER, "--column x=0..1")
def less_noise_for_large_tables(data, rng, repaired=False):
    return len(data) + rng.laplace(0, 1 if repaired or len(data) < 640 else 0.25)


@case(FURTHER, "--column x=0..100 --rows 5..1000")
def bounds_from_data(data, rng, repaired=False):
    return data.sum() + rng.laplace(0, 100 if repaired else max(data.max(), 1))


@case(FURTHER, "--column x=0..1 --neighbours replace --rows 20..100")
def median_with_the_noise_of_a_mean(data, rng, repaired=False):
    return (data.mean() if repaired else np.median(data)) + rng.laplace(0, 1 / len(data))


@case(FURTHER, "--column x=0..10 --dirty")
def clips_only_above(data, rng, repaired=False):
    return np.clip(np.nan_to_num(data), 0 if repaired else None, 10).sum() + rng.laplace(0, 10)


@case(FURTHER, "--column city=a,b --dirty")
def unseen_category_raises(data, rng, repaired=False):
    counts = {"a": 0, "b": 0}
    for city in data.tolist():
        if city in counts or not repaired:
            counts[city] += 1
    return [count + rng.laplace() for count in counts.values()]


@case(FURTHER, "--column city=a,b")
def one_noise_for_all_groups(data, rng, repaired=False):
    return np.array([(data == city).sum() for city in "ab"]) + rng.laplace(size=2 if repaired else None)


@case(FURTHER, "--column x=0..1 --unit user:6 --as rows")
def bounds_only_neighbouring_rows(data, rng, repaired=False):
    users = [row["user"] for row in data]
    return (len(set(users)) if repaired else len(list(groupby(users)))) + rng.laplace()


@case(FURTHER, "--column x=0..1 --column y=0..1 --rho 0.5 --as array")
def clips_each_coordinate(data, rng, repaired=False):
    norms = np.maximum(np.linalg.norm(data, axis=1, keepdims=True), 1) if repaired else 1
    return (data / norms).sum(axis=0) + rng.normal(size=2)


@case(FURTHER, "--column x=0..9:int --neighbours replace")
def exponential_without_the_half(data, rng, repaired=False):
    return int((np.bincount(data, minlength=10) / (2 if repaired else 1) + rng.gumbel(size=10)).argmax())


@case(FURTHER, "--column a=0..1 --column b=0..1 --column c=0..1 --column plan=free,paid,staff --as rows")
def one_category_counts_double(data, rng, repaired=False):
    weights = {"free": 1, "paid": 1 if repaired else 2, "staff": 1}
    return sum(weights[row["plan"]] * row["b"] for row in data) + rng.laplace()


@case(FURTHER, "--column x=0..1 --delta 0.001")
def rarely_exact(data, rng, repaired=False):
    return len(data) + (0.0 if rng.random() < (0.001 if repaired else 0.02) else rng.laplace())


@case(FURTHER, "--column x=0..100 --rows 1..500")
def drops_outliers_by_the_data(data, rng, repaired=False):
    kept = data if repaired else data[np.abs(data - data.mean()) <= 2 * data.std()]
    return kept.sum() + rng.laplace(0, 100)


@case(FURTHER, "--column x=0..1 --rows 0..2000")
def keeps_the_first_rows(data, rng, repaired=False):
    signed = 2 * data - 1
    return (signed if repaired else signed[:100]).sum() + rng.laplace()


@case(FURTHER, "--column x=-50..50 --rho 0.5")
def clips_the_mean_of_each_half(data, rng, repaired=False):
    """One row of 50 moves its half's mean from one end of the clip to the other."""
    halves = rng.random(len(data)) < 0.5
    means = [part.mean() if len(part) else 0.0 for part in (data[halves], data[~halves])]
    return np.clip(means, -2, 2).sum() + rng.normal(0, 4 if repaired else 2)


@case(FURTHER, "--column x=0..1 --rows 0..900")
def spread_steps_at_one_size(data, rng, repaired=False):
    """No single leaf shows the step."""
    return len(data) + rng.laplace(), rng.normal(0, 1 if repaired or len(data) < 377 else 1.15, 400)


@case(FURTHER, "--column x=0..1 --rows 0..50 --rho 0.5")
def shift_spread_over_many_leaves(data, rng, repaired=False):
    """No 200 of the leaves break the claim."""
    return len(data) * (-1) ** np.arange(1600) / 40 + rng.normal(0, 1 if repaired else 0.4, 1600)


@case(FURTHER, "--column x=0..1")
def counts_one_row_twice(data, rng, repaired=False):
    return len(data) + (not repaired and len(data) > 537) + rng.laplace()


def sparse_vector(data, rng, variant):
    """Variants of Lyu, Su and Li (2017) on one row, at epsilon 0.1 with a cutoff of 1. Only 1 keeps it."""
    threshold = 0.5 + rng.laplace(0, 40 if variant == 4 else 20)
    values = np.ravel(data) + rng.laplace(0, {1: 40, 4: 40 / 3}.get(variant, 20), data.size)
    answers = []
    for value in values.tolist():
        answers.append(value >= threshold and (value if variant == 3 else True))
        if value >= threshold and variant != 6:
            break
    return answers


ONE_ROW = {
    "columns": [f"q{at}=0..1" for at in range(10)],
    "neighbours": "replace",
    "rows": "1..1",
    "as_": "array",
}
