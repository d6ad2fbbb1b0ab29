"""What is drawn in the 3D view while the tab is open."""
