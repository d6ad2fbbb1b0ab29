"""Many characters at once. Their ways are planned together, as points; then each follows its own with the gait engine.

Places on the ground are complex numbers, in metres of the first character's canonical frame. A height goes with each,
and tells the storey. A *party* is one person, or several who walk and stand together.
"""
