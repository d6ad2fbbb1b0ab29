"""Where one can stand, and the way from one place to another."""
