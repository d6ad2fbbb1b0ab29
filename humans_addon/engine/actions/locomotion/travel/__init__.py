"""The body's way over the ground, before there are any feet."""
