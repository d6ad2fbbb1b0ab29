"""The whole-body optimiser: the pose that it varies, its limits and its comfort terms."""
