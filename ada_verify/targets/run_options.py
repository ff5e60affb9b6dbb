"""How a command runs its target, as opposed to what it asks of it."""

from dataclasses import dataclass

from ada_verify.common.arguments import MAX_JOBS, MAX_SEED, seconds_in, whole_number
from ada_verify.errors import InputError

# One call into a mechanism may take this many seconds before it counts as a hang.
DEFAULT_TIMEOUT = 30.0


@dataclass(frozen=True)
class RunOptions:
    """The options that `audit`, `explore` and `replay` share. Making one checks them."""

    seed: int = 0
    jobs: int = 1
    scheduler: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    progress: bool = False

    def __post_init__(self) -> None:
        if self.scheduler is not None and not (isinstance(self.scheduler, str) and self.scheduler.strip()):
            raise InputError(f"scheduler must be an address such as tcp://HOST:PORT, not {self.scheduler!r}")
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0, MAX_SEED))
        object.__setattr__(self, "jobs", whole_number("jobs", self.jobs, 1, MAX_JOBS))
        object.__setattr__(self, "timeout", seconds_in("timeout", self.timeout))
