"""From stances to motion: timing, refinement, fingers, and the joins with walking."""
