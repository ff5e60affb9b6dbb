"""diffprivlib's tools and models as functions of a table. Each is given epsilon = 1 and all its bounds."""

from typing import Any

import numpy as np
from diffprivlib import BudgetAccountant, models, tools


def _budget() -> dict[str, Any]:
    """The default accountant would keep every call of every run."""
    return {"epsilon": 1, "accountant": BudgetAccountant()}


def tool(data: Any, name: str, low: float = 0, high: float = 1, **options: Any) -> Any:
    return getattr(tools, name)(data, bounds=(low, high), **_budget(), **options)


def count_nonzero(data: Any) -> Any:
    return tools.count_nonzero(data, **_budget())


def histogram(data: Any) -> Any:
    return tools.histogram(data, bins=2, range=(0, 1), **_budget())


def weighted_histogram(data: Any) -> Any:
    return tools.histogram(data["x"], bins=2, range=(0, 1), weights=data["weight"], **_budget())


def histogram2d(data: Any) -> Any:
    return tools.histogram2d(data["x"], data["y"], bins=2, range=[(0, 1), (0, 1)], **_budget())


def weighted_histogram2d(data: Any) -> Any:
    square = [(0, 1), (0, 1)]
    return tools.histogram2d(data["x"], data["y"], bins=2, range=square, weights=data["weight"], **_budget())


def naive_bayes(data: Any, low: float = 0, high: float = 1) -> Any:
    model = models.GaussianNB(bounds=(low, high), **_budget())
    return model.partial_fit(data[:, :1], data[:, 1], classes=[0, 1]).theta_


def linear_regression(data: Any, intercept: bool = True) -> Any:
    model = models.LinearRegression(bounds_X=(0, 1), bounds_y=(0, 1), fit_intercept=intercept, **_budget())
    model.fit(data[:, :1], data[:, 1])
    return model.coef_, model.intercept_


def k_means(data: Any, low: float = 0, high: float = 1) -> Any:
    return models.KMeans(2, bounds=(low, high), **_budget()).fit(data[:, None]).cluster_centers_


def standard_scaler(data: Any) -> Any:
    model = models.StandardScaler(bounds=(0, 1), **_budget()).fit(data[:, None])
    return model.mean_, model.var_


def pca(data: Any) -> Any:
    model = models.PCA(1, centered=True, data_norm=1, **_budget()).fit(data)
    return model.components_, model.explained_variance_


def decision_tree(data: Any) -> Any:
    model = models.DecisionTreeClassifier(1, bounds=(0, 1), classes=[0, 1], **_budget())
    return model.fit(data[:, :1], data[:, 1]).predict(np.array([[0.0], [1.0]]))
