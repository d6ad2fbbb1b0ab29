"""Whether the contacts could carry the body."""

from collections.abc import Iterator

from ..analysis.clip import Clip
from ..analysis.weight import Weight
from .finding import Finding

MOST_UNSUPPORTED = 0.12  # body weights, which people's hardest jumps reach in captures


def lack_of_support(clip: Clip) -> Iterator[Finding]:
    weight = Weight(clip)
    if reading := weight.excess(MOST_UNSUPPORTED):
        fault = f"moves as if a wire held it, with {reading.value:.0%} of its weight"
        place = weight.centre[reading.index]
        yield Finding.of(clip, reading.index, "unsupported", "body", None, reading.value, place, fault)
