import pytest


@pytest.fixture(params=[1, pytest.param(6, marks=pytest.mark.slow)], ids=["few", "many"])
def repeats(request):
    """How many times its usual number of generated cases a test tries."""
    return request.param
