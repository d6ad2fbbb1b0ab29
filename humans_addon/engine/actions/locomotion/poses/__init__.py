"""From a plan to every joint's rotation."""
