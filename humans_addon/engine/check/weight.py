"""Whether the contacts could carry the body."""

from collections.abc import Iterator

from ..analysis.clip import Clip
from ..analysis.readings import is_adult
from ..analysis.weight import Weight
from .finding import Finding

MOST_UNSUPPORTED = 0.12  # body weights, which people's hardest jumps reach in captures
MOST_ON_A_CARTOON = 0.25  # whose masses are not an adult's, as the measure assumes
LEAST_RATE = 15  # frames a second; any fewer miss a runner's stance


def lack_of_support(clip: Clip) -> Iterator[Finding]:
    weight = Weight(clip)
    limit = MOST_UNSUPPORTED if is_adult(clip) else MOST_ON_A_CARTOON
    if clip.fps >= LEAST_RATE and (reading := weight.excess(limit)):
        fault = f"moves as if a wire held it, with {reading.value:.0%} of its weight"
        place = weight.centre[reading.index]
        yield Finding.of(clip, reading.index, "unsupported", "body", None, reading.value, place, fault)
