"""Reads a character: its bones, its skin, and which bones are the body."""
