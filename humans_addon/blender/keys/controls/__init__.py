"""Keys a control rig that we have never seen: its controls are found, and their keys corrected, by experiment."""
