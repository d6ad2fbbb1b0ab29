"""Over an obstacle in one flow: steps over and onto things, vaults, mantles and drops.

Each move is sketched as contacts and key poses, which `solve.trajectory` makes possible. Lengths and times are for the
standard leg, in the obstacle's frame: X across it from its near edge, Y to the left, and Z up from the near floor.
"""
