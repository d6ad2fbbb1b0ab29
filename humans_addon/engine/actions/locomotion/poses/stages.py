"""Work that pauses between its stages, so that it can be spread over several frames."""

from collections.abc import Generator
from typing import Generic, TypeAlias, TypeVar

Result = TypeVar("Result")
Stages: TypeAlias = Generator[None, None, Result]


class Task(Generic[Result]):
    def __init__(self, stages: Stages[Result]) -> None:
        self._stages = stages
        self._results: list[Result] = []

    def advance(self, count: int) -> bool:
        """By so many stages. Returns whether it is done."""
        try:
            for _ in range(0 if self._results else count):
                next(self._stages)
        except StopIteration as end:
            self._results.append(end.value)
        return bool(self._results)

    def result(self) -> Result:
        while not self.advance(1):
            pass
        return self._results[0]
