"""Reads the scene round the character: objects, paths, solids and holds."""
