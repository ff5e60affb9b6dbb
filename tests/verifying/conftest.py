from itertools import count
from textwrap import dedent, indent

import pytest

TEMPLATE = """\
import math
import numpy as np
{top}

class Base:
    def __init__(self, sample, rng, scale=0.25):
        self.sample, self.rng, self.scale = sample, rng, scale


class Mechanism(Base):
    def __init__(self, sample, rng, scale=0.25):
        super().__init__(sample, rng, scale)
{init}

    def answer(self, query):
        mean = query(self.sample).mean()
        noise = self.rng.laplace(0, self.scale)
{answer}

{members}
"""


@pytest.fixture
def written(tmp_path):
    """Makes a class in a file of its own, from the rest of `answer` and of `__init__`."""
    serials = count()

    def write(answer="return mean + noise", init="", members="", top=""):
        file = tmp_path / f"mechanism{next(serials)}.py"
        source = TEMPLATE.format(
            top=dedent(top),
            init=indent(dedent(init), " " * 8),
            answer=indent(dedent(answer), " " * 8),
            members=indent(dedent(members), " " * 4),
        )
        file.write_text(source, encoding="utf-8")
        scope = {"__name__": file.stem}
        exec(compile(source, str(file), "exec"), scope)
        return scope["Mechanism"]

    return write
