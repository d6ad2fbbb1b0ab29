extends CharacterBody3D
## Steers a character from Humans by its root motion. Set `wanted`, or leave `keyboard` on and use the arrow keys.

signal footstep(foot: String)

const GAINING := 3.0  # m/s² at which the speed follows what is wanted
const STEERING := 1.6  # of a full arc, for each radian off the course
const SWERVING := 5.0  # full arcs a second
const ON_THE_SPOT := deg_to_rad(55.0)  # a standing character turns first, if its course is further off
const ABOUT := deg_to_rad(140.0)  # and a moving one stops to turn

@export var clips: JSON
@export var keyboard := true

## The velocity that is asked for, in metres a second in the world.
var wanted := Vector3.ZERO

var _rungs: Array  # the gaits of the blend space, from the slowest up
var _steps := {}  # by clip
var _speed := 0.0
var _arc := 0.0
var _state := &"idle"
var _time := 0.0  # in a clip: its seconds, or strides while the character moves

@onready var _tree: AnimationTree = $AnimationTree
@onready var _playback: AnimationNodeStateMachinePlayback = _tree["parameters/playback"]


func _ready() -> void:
	_rungs = clips.data.blend_space
	for clip in clips.data.clips:
		_steps[clip.engine_name] = clip.footsteps


func _physics_process(delta: float) -> void:
	if keyboard:
		var stick := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
		var gait := "run" if Input.is_key_pressed(KEY_SHIFT) else "walk"
		wanted = Vector3(stick.x, 0.0, stick.y) * _rungs.filter(func(rung): return rung.name == gait)[0].speed
	_steer(delta)
	play(delta)


## Sets the blend space: `rung` counts from the walk, and `arc` is 1 to the left. Returns the strides a second.
func blend(rung: float, arc: float) -> float:
	var lower := mini(int(rung), _rungs.size() - 2)
	var rate: float = 1.0 / lerpf(_rungs[lower].seconds, _rungs[lower + 1].seconds, rung - lower)
	_tree["parameters/move/space/blend_position"] = Vector2(arc, rung)
	_tree["parameters/move/rate/scale"] = rate
	return rate


## Advances the animation, and moves the body as its root does.
func play(delta: float) -> void:
	_tree.advance(delta)
	var fall := 0.0 if is_on_floor() else velocity.y + get_gravity().y * delta
	quaternion *= _tree.get_root_motion_rotation()
	velocity = global_basis * _tree.get_root_motion_position() / delta
	velocity.y = fall
	move_and_slide()


func _steer(delta: float) -> void:
	var is_wanted := wanted.length() > 0.1
	var turn := global_basis.z.signed_angle_to(wanted, Vector3.UP) if is_wanted else 0.0
	var side := "left" if turn > 0.0 else "right"
	if _state != _playback.get_current_node():
		_state = _playback.get_current_node()
		_time = 0.0
	if _state == &"move":
		_stride(delta, is_wanted and absf(turn) < ABOUT, turn)
		return
	_speed = 0.0
	_arc = 0.0
	blend(0.0, 0.0)
	for step in _steps.get(_state, []):
		if _time < step.time and step.time <= _time + delta:
			footstep.emit(step.limb)
	_time += delta
	if _state == &"idle" and is_wanted:
		var angle := 180 if absf(turn) > ABOUT else 90
		_playback.travel("turn_%s_%d" % [side, angle] if absf(turn) > ON_THE_SPOT else "walk_start")


func _stride(delta: float, goes_on: bool, turn: float) -> void:
	var speeds: Array = _rungs.map(func(rung): return rung.speed)
	_speed = clampf(move_toward(_speed, wanted.length() if goes_on else 0.0, GAINING * delta), speeds[0], speeds[-1])
	_arc = move_toward(_arc, clampf(STEERING * turn, -1.0, 1.0) if goes_on else 0.0, SWERVING * delta)
	var lower := clampi(speeds.bsearch(_speed) - 1, 0, speeds.size() - 2)
	var before := _time
	_time += delta * blend(lower + inverse_lerp(speeds[lower], speeds[lower + 1], _speed), _arc)
	if int(2.0 * _time) > int(2.0 * before):  # a foot lands every half stride, and a stop begins as one does
		var is_left := int(2.0 * _time) % 2 == 0
		footstep.emit("foot.L" if is_left else "foot.R")
		if not goes_on and _speed == speeds[0] and _arc == 0.0:
			_playback.travel("walk_stop_left" if is_left else "walk_stop_right")
