"""The gait's own units.

People of any size move alike once lengths are divided by the leg's, and times by its square root. So the gait is
worked out on the body scaled to one standard leg, and every constant in this package is for that leg.
"""

import numpy as np

GRAVITY = 9.81
RATE = 60  # ticks a second of the clock on which plans are made; a clip's frame rate only samples the result
SIGN = np.array([[1.0], [-1.0]])  # arrays for both sides have the left one first; this mirrors the right one
