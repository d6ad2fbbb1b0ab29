"""Jumps from a stand and leaps in stride: the contacts are planned first, then the centre of mass, then the pose."""
