"""The gaits, and the state machine that leads from one to another."""
