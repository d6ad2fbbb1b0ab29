"""The panels of the "Humans" tab, each with its own buttons."""
