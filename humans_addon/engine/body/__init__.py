"""From a skeleton and a mapping to a measured body."""
