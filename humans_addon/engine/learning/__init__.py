"""Learns a style from anybody's walk or run."""

from .fit import Learnt, learn

__all__ = ["Learnt", "learn"]
