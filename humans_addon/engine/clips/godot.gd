extends CharacterBody3D
## Steers a character from Humans by its root motion.
##
## Set `wanted`, `crouching` and `crawling`, and call `jump()`; or leave `keyboard` on, and use the arrow keys, Shift,
## C and Space. `vault()`, `mantle()`, `climb()` and `sit()` take the obstacle's `face`: a transform on the floor at the
## foot of its near side, whose +Z is the way that the character is to face. Each returns false if the character
## is busy, or the set lacks the clip.

signal footstep(foot: String)
## An obstacle is crossed, or the character has stood up from a seat.
signal finished

const GAINING := 3.0  # m/s² at which the speed follows what is wanted
const STEERING := 1.6  # of a full arc, for each radian off the course
const SWERVING := 5.0  # full arcs a second
const TURNING := 1.5  # radians a second, where there is no arc to turn on
const ON_THE_SPOT := deg_to_rad(55.0)  # a standing character turns as it starts, if its course is further off
const ABOUT := deg_to_rad(140.0)  # and a moving one stops to turn
const UNSUPPORTED := 0.12  # seconds without a floor, after which it falls
const GLIDING := 0.6  # seconds in which it is drawn to the place where a clip fits its obstacle
const HEIGHTS := {"crouch": 0.8, "crawl": 0.45}  # of the capsule, against the standing one
const OBSTACLES := ["vault", "mantle", "ladder", "sit"]  # whose clips move the body, whatever it touches

@export var clips: JSON
@export var keyboard := true

## The velocity that is asked for, in metres a second in the world.
var wanted := Vector3.ZERO
## It stays low until there is room to stand.
var crouching := false
var crawling := false

var _rungs: Array  # the gaits of the blend space, from the slowest up
var _timeline: float  # the seconds that the blend space gives each loop
var _clips := {}  # the JSON's entries, by name
var _speed := 0.0
var _arc := 0.0
var _state := "idle"
var _time := 0.0  # in a clip: its seconds, or strides while the character moves
var _turned := 0.0  # by the clip's root so far
var _floorless := 0.0  # seconds
var _flying := false
var _rises := false  # from its seat
var _asked := ""  # the jump or the obstacle's clip that waits for its moment
var _face: Transform3D
var _height := 0.0  # of the ladder
var _glide := Transform3D.IDENTITY  # what is left of the way to the place where the clip fits

@onready var _tree: AnimationTree = $AnimationTree
@onready var _playback: AnimationNodeStateMachinePlayback = _tree["parameters/playback"]
@onready var _shape: CollisionShape3D = $Shape
@onready var _standing: float = _shape.shape.height


func _ready() -> void:
	_rungs = clips.data.blend_space
	_timeline = _rungs.map(func(rung): return rung.seconds).min()
	for clip in clips.data.clips:
		_clips[clip.engine_name] = clip


func _physics_process(delta: float) -> void:
	if keyboard:
		_read_keys()
	_steer(delta)
	play(0.0 if _state == "crawl_forward" and _rests() else delta)


## From a stand at once, and on the move off the next foot that lands.
func jump() -> bool:
	return _ask("jump", global_transform)


## A runner takes it in stride: call this a few steps ahead, and keep `wanted` on the wall.
func vault(face: Transform3D) -> bool:
	return _ask("vault", face)


func mantle(face: Transform3D) -> bool:
	return _ask("mantle", face)


## Up a ladder, to a floor that is so many metres above.
func climb(face: Transform3D, height: float) -> bool:
	var is_taken := _ask("ladder_on", face)
	_height = height if is_taken else _height
	return is_taken


## It gets up again when a velocity is `wanted`, or on `stand()`.
func sit(face: Transform3D) -> bool:
	_rises = false
	return _ask("sit_down", face)


func stand() -> void:
	_rises = true


## Sets the blend space: `rung` counts from the walk, and `arc` is 1 to the left. Returns the strides a second.
func blend(rung: float, arc: float) -> float:
	var lower := mini(int(rung), _rungs.size() - 2)
	var rate: float = 1.0 / lerpf(_rungs[lower].seconds, _rungs[lower + 1].seconds, rung - lower)
	_tree["parameters/move/space/blend_position"] = Vector2(arc, rung)
	_tree["parameters/move/rate/scale"] = rate * _timeline
	return rate


## Advances the animation, and moves the body as its root does. Gravity has the say on its height, but at an obstacle.
func play(delta: float) -> void:
	var playing := _playback.get_current_node()
	_tree.advance(delta)
	var step := get_physics_process_delta_time()
	var fall := velocity.y if _flying or not is_on_floor() else 0.0
	quaternion *= _tree.get_root_motion_rotation()
	_turned += _tree.get_root_motion_rotation().get_euler().y
	velocity = global_basis * _tree.get_root_motion_position() / step
	if _playback.get_current_node() != playing:  # a state spends its first step on going to its start
		_tree.advance(0.0)
	if _kind() in OBSTACLES:
		var share := minf(step / maxf(GLIDING - _time, step), 1.0)
		var part := Transform3D.IDENTITY.interpolate_with(_glide, share)
		global_transform = Transform3D(part.basis * global_basis, global_position + velocity * step + part.origin)
		_glide = Transform3D(_glide.basis * part.basis.inverse(), _glide.origin - part.origin)
		return
	if _flying and _state.contains("_run_"):  # a sprinter keeps its speed
		velocity *= maxf(_speed / _speed_of("run"), 1.0)
	velocity.y = fall + get_gravity().y * step
	move_and_slide()


func _read_keys() -> void:
	var stick := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	wanted = Vector3(stick.x, 0.0, stick.y) * _speed_of("run" if Input.is_key_pressed(KEY_SHIFT) else "walk")
	crouching = Input.is_key_pressed(KEY_C)
	if Input.is_action_just_pressed("ui_accept"):
		jump()


func _steer(delta: float) -> void:
	if _state != _playback.get_current_node() and _playback.get_current_node() not in [&"", &"Start"]:
		_enter(_playback.get_current_node())
	_floorless = 0.0 if is_on_floor() or _kind() in OBSTACLES else _floorless + delta
	if _state == "move":
		_stride(delta)
	else:
		_advance(delta)
	if _flying:
		if is_on_floor() and velocity.y <= 0.0:
			_go(_state.replace("jump", "land").replace("fall", "land"))
	elif _floorless > UNSUPPORTED and _kind() != "jump":
		_go("fall_%s_%s" % [_gait(), "left" if fmod(_time, 1.0) < 0.5 else "right"] if _state == "move" else "fall")
	else:
		_choose()


func _enter(state: String) -> void:
	var left: Dictionary = _clips.get(_state, {})
	_state = state
	_time = 0.0
	_turned = 0.0
	_flying = _kind() == "fall"
	if _kind() not in ["jump", "fall", "land"]:
		_speed = _speed_of("run" if left.get("to", "").begins_with("run") else "walk")
		_arc = 0.0
		_blend_speed()
	_shape.shape.height = _standing * HEIGHTS.get(_kind(), 1.0)
	_shape.position.y = _shape.shape.height / 2.0
	if _kind() in OBSTACLES:
		_fit()
	elif left.get("engine_name", "").get_slice("_", 0) in OBSTACLES:
		velocity.y = 0.0
		finished.emit()


## Any clip but the blend space: its footsteps, its take-off and its seam.
func _advance(delta: float) -> void:
	var clip: Dictionary = _clips[_state]
	if _state == "crawl_forward" and _rests():
		return
	if _kind() not in OBSTACLES and clip.speed > 0.1 and not _state.contains("stop"):
		var to_come: float = deg_to_rad(clip.turn) - _turned
		rotate_y(clampf(angle_difference(to_come, _turn()) if _is_wanted() else 0.0, -TURNING * delta, TURNING * delta))
	var before := _time
	_time += delta
	if before <= clip.get("take_off", -1.0) and clip.take_off < _time:
		_flying = true
		velocity.y = sqrt(-2.0 * get_gravity().y * clip.rise) - get_gravity().y * delta / 2.0
	for step in clip.footsteps:
		if before <= step.time and step.time < _time:
			_step(step.limb)
	if clip.loop and _time >= clip.seconds:
		_time -= clip.seconds
		_round()


func _stride(delta: float) -> void:
	var goes_on := _goes_on()
	_speed = move_toward(_speed, wanted.length() if goes_on else 0.0, GAINING * delta)
	_speed = clampf(_speed, _rungs[0].speed, _rungs[-1].speed)
	_arc = move_toward(_arc, clampf(STEERING * _turn(), -1.0, 1.0) if goes_on else 0.0, SWERVING * delta)
	var before := _time
	_time += delta * _blend_speed()
	if int(2.0 * _time) > int(2.0 * before):  # a foot lands every half stride
		_step("foot.L" if int(2.0 * _time) % 2 == 0 else "foot.R")


## What begins as a foot lands.
func _step(foot: String) -> void:
	footstep.emit(foot)
	var side := "left" if foot == "foot.L" else "right"
	if _state != "move" and not _state.contains("_start"):
		return
	if _asked == "jump":
		_begin("jump_%s_%s" % [_gait(), side])
	elif _state != "move":
		if not _is_wanted():
			_go("walk_stop_" + side)
	elif _asked == "vault" and _gait() == "run":
		var clip: Dictionary = _clips.get("vault_run_" + side, _clips.vault)
		var half_step: float = _speed / _blend_speed() / 4.0
		if (_face.origin - global_position).dot(_face.basis.z) < clip.obstacle.distance + half_step:
			_begin(clip.engine_name)
	elif not _goes_on() and _speed == _rungs[0].speed and _arc == 0.0:
		_go("walk_stop_" + side)
	elif crouching and side == "left":
		_go("crouch_walk_forward")


## What begins as a loop comes round.
func _round() -> void:
	if _state == "ladder_climb":
		_height -= _clips.ladder_climb.travel[1]
	elif _state == "crawl_forward" and not crawling and _has_room(_clips.crawl_up.travel[2]):
		_go("crawl_up")
	elif _state == "crouch_walk_forward" and not crouching and _is_wanted() and _has_room(0.0):
		_go("move")


## What may begin at any moment.
func _choose() -> void:
	match _state:
		"idle", "walk_stop_left", "walk_stop_right", "land":
			if _asked == "jump" or (_asked and _state == "idle"):
				_begin(_asked)
			elif crawling or crouching:
				if _state == "idle":
					_go("crawl_down" if crawling else "crouch_down")
			elif _is_wanted() and (_state == "idle" or _time > _clips[_state].seconds - 0.5):
				_go(_start())
		"move":
			if _asked and _asked != "jump" and not (_asked == "vault" and _gait() == "run"):
				_begin(_asked)
		"crouch_idle":
			if (not crouching or crawling or _asked) and _has_room(0.0):
				_go("crouch_up")
			elif _is_wanted():
				_go("crouch_walk_forward")
		"crouch_walk_forward":
			if not _is_wanted():
				_go("crouch_idle")
		"ladder_climb":
			if _height < _clips.ladder_off.obstacle.height + _clips.ladder_climb.travel[1] / 2.0:
				_go("ladder_off")
		"sit_idle":
			if _rises or _is_wanted():
				_go("sit_up")


## Where the clip that has just begun must start, to meet its obstacle.
func _fit() -> void:
	var obstacle: Dictionary = _clips[_state].obstacle
	var start: Vector3 = _face.origin - _face.basis.z * obstacle.distance
	if _state == "ladder_on":
		_face.origin.y += _height
		_height -= _clips.ladder_on.travel[1]
	elif _kind() == "ladder":
		start.y -= obstacle.height if _state == "ladder_off" else _height
	_glide = Transform3D(_face.basis * global_basis.orthonormalized().inverse(), start - global_position)


func _ask(state: String, face: Transform3D) -> bool:
	if not _tree.tree_root.has_node(state) or _flying or _kind() in OBSTACLES + ["jump", "crawl"]:
		return false
	_asked = state
	_face = face.orthonormalized()
	return true


func _begin(state: String) -> void:
	_asked = ""
	_go(state)


func _go(state: String) -> void:
	if _tree.tree_root.has_node(state):
		_playback.travel(state)


func _start() -> String:
	var gait := "run" if wanted.length() > _speed_of("jog") else "walk"
	if absf(_turn()) < ON_THE_SPOT:
		return gait + "_start"
	return "%s_start_%s_%d" % [gait, "left" if _turn() > 0.0 else "right", 180 if absf(_turn()) > ABOUT else 90]


func _blend_speed() -> float:
	var speeds: Array = _rungs.map(func(rung): return rung.speed)
	var lower := clampi(speeds.bsearch(_speed) - 1, 0, speeds.size() - 2)
	return blend(lower + inverse_lerp(speeds[lower], speeds[lower + 1], _speed), _arc)


## Whether it could stand here, and so far ahead.
func _has_room(ahead: float) -> bool:
	var up: Vector3 = Vector3.UP * (_standing - _shape.shape.height)
	return [0.0, ahead].all(func(way): return not test_move(global_transform.translated_local(Vector3(0, 0, way)), up))


func _rests() -> bool:
	return crawling and not _is_wanted()


func _goes_on() -> bool:
	return _is_wanted() and absf(_turn()) < ABOUT and not crawling


func _is_wanted() -> bool:
	return wanted.length() > 0.1


func _turn() -> float:
	return global_basis.z.signed_angle_to(wanted, Vector3.UP)


func _gait() -> String:
	var runs := _speed >= _speed_of("jog") if _state == "move" else _state.begins_with("run")
	return "run" if runs else "walk"


func _speed_of(gait: String) -> float:
	return _rungs.filter(func(rung): return rung.name == gait)[0].speed


func _kind() -> String:
	return _state.get_slice("_", 0)
