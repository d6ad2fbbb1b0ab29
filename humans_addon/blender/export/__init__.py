"""The one exporter. It writes a clean stand-in for a character, and leaves the scene as it was."""
