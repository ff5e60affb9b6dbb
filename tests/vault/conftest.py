import numpy as np
import pandas as pd
import pytest

from ada_verify import Vault


@pytest.fixture
def labels():
    return pd.DataFrame({"id": [f"{number:04}" for number in range(400)], "label": np.arange(400) % 3})


@pytest.fixture
def vault(tmp_path, labels):
    return Vault.create(tmp_path / "vault", labels, seed=0)


@pytest.fixture
def model(labels):
    """Predictions of about this accuracy. Of two such models, the better is right wherever the other is."""
    draws = np.random.default_rng(0).random(len(labels))
    return lambda accuracy: pd.DataFrame(
        {"id": labels.id, "prediction": (labels.label + (draws >= accuracy)) % 3}
    )
