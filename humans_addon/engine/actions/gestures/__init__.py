"""Sitting, taking and opening: the gait walks up, and a gesture over it bends the body and places the hands."""
