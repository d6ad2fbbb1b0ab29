"""What a character can do. Each action turns its commands into a span of motion."""
