"""The motion engine. It needs numpy and nothing else."""

from .animate import animate
from .body.standard import standard_body
from .errors import HumansError
from .job.file import parse_job
from .job.job import Command, Footprint, Job, Target
from .motion import Motion
from .scene.world import Curve, Hold, Track, World
from .stream import Stream

__all__ = [
    "Command",
    "Curve",
    "Footprint",
    "Hold",
    "HumansError",
    "Job",
    "Motion",
    "Stream",
    "Target",
    "Track",
    "World",
    "animate",
    "parse_job",
    "standard_body",
]
