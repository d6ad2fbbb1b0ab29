"""The numbers of a job, apart from the gait settings: their units, limits and meaning. All lie far beyond real use."""

from ..style.settings import Setting

MAX_SECONDS = 3600.0
MAX_FRAMES = 250_000
MAX_COMMANDS = 10_000
MAX_WAYPOINTS = 100
MAX_TARGETS = 1_000
MAX_FOOTPRINTS = 20_000
MAX_BLENDED_STYLES = 32
MAX_STYLE_WEIGHT = 1e6
MAX_START_FRAME = 1_048_573
MAX_SEED = 2**31 - 1
MAX_COORDINATE = 1e7

JOB_NUMBERS = {
    "seconds": Setting("Clip", "seconds", 0.01, MAX_SECONDS, "The clip's length; else until the character stands"),
    "fps": Setting("Clip", "frames a second", 1.0, 1000.0, "The frame rate; else the scene's"),
    "height": Setting("Clip", "metres", 0.1, 100.0, "Move as a person this tall would; else as tall as it is"),
    "effort": Setting("Clip", "factor", 0.0, 1.0, "How hard it starts, stops and turns: from leisurely to all-out"),
    "blend_in": Setting("Clip", "seconds", 0.0, 60.0, "How long the clip takes to fade in from your own animation"),
    "blend_out": Setting("Clip", "seconds", 0.0, 60.0, "How long it takes to fade out into your own animation"),
}
COMMAND_NUMBERS = {
    "near": Setting("Command", "metres", 0.0, 100.0, "How far from the goal to stop, or to keep behind it"),
    "at": Setting("Command", "seconds", 0.0, MAX_SECONDS, "When it starts; else when the one before it has finished"),
    "speed": Setting("Command", "metres a second", 0.01, 1000.0, "Speed on level ground; else what suits the legs"),
    "direction": Setting("Command", "degrees", -360.0, 360.0, "0 is ahead, 90 to the left and 180 backward"),
    "seconds": Setting("Command", "seconds", 0.0, MAX_SECONDS, "How long it lasts"),
    "distance": Setting("Command", "metres", 0.0, 25_000.0, "How far it goes"),
    "by": Setting("Command", "degrees", -36_000.0, 36_000.0, "How far to turn; positive is to the left"),
    "effort": Setting("Command", "factor", 0.0, 1.0, "The effort from this command on; else as before"),
    "arrive": Setting("Command", "seconds", 0.0, MAX_SECONDS, "When to stand there; this sets the speed and the gait"),
    "height": Setting("Command", "metres", 0.02, 100.0, "How far the pelvis rises in flight; else what suits the legs"),
}
FOOTPRINT_NUMBERS = {
    "yaw": Setting("Footprint", "degrees", -36_000.0, 36_000.0, "Where the foot points, from world X toward Y"),
    "time": Setting("Footprint", "seconds", 0.0, MAX_SECONDS, "When the foot lands"),
}
TARGET_NUMBERS = {
    "start": Setting("Target", "seconds", 0.0, MAX_SECONDS, "When the limb is on the target"),
    "end": Setting("Target", "seconds", 0.0, MAX_SECONDS, "When it lets go; else never"),
    "fade": Setting("Target", "seconds", 0.01, 60.0, "How long it takes to get there, and to return"),
    "weight": Setting("Target", "factor", 0.0, 1.0, "How much of the way the limb or the gaze goes"),
}

# A command takes at most one field of each group.
EXCLUSIVE_FIELDS = (("seconds", "distance"), ("by", "face"), ("speed", "arrive"), ("height", "to"))
# A command of this kind needs one of these fields.
NEEDED_FIELDS = {
    "wait": ("seconds",),
    "turn": ("by", "face"),
    "follow": ("path",),
    "go": ("to",),
    "sit": ("on",),
    "pick_up": ("object",),
    "put_down": ("to",),
    "open": ("door",),
    "play": ("action",),
}
