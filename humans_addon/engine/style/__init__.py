"""How a character moves: the gait settings, their presets, and the curves that are fitted to people."""
