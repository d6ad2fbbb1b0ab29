"""A motion in the forms that others read: reports, labels, BVH, glTF, and lines to draw."""
