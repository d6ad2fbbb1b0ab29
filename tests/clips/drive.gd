extends SceneTree
## Steers res://set/hero.tscn, sends it over obstacles, then holds each of some blends, and writes down where its feet are.

const BONES := ["mixamorig_LeftFoot", "mixamorig_LeftToeBase", "mixamorig_RightFoot", "mixamorig_RightToeBase"]
const STEP := 1.0 / 60.0

var hero: CharacterBody3D
var skeleton: Skeleton3D
var found := {"steps": [], "places": [], "blends": [], "trials": {}}
var trial: Dictionary
var props: Array[Node] = []


func _initialize() -> void:
	var ground := StaticBody3D.new()
	ground.add_child(CollisionShape3D.new())
	ground.get_child(0).shape = WorldBoundaryShape3D.new()
	root.add_child(ground)
	hero = load("res://set/hero.tscn").instantiate()
	hero.keyboard = false
	hero.footstep.connect(func(foot): found.steps.append(foot))
	hero.finished.connect(func(): trial.finished += 1)
	root.add_child(hero)
	skeleton = hero.find_child("Skeleton3D")
	drive()


func drive() -> void:
	var plan: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://plan.json"))
	for leg in plan.course:
		hero.wanted = Vector3(leg[0], 0.0, leg[1])
		for frame in int(leg[2] / STEP):
			await physics_frame
		found.places.append([hero.position.x, hero.position.z, hero.velocity.x, hero.velocity.z])
	await trials()
	hero.set_physics_process(false)
	hero.rotation = Vector3.ZERO
	found.rest = BONES.map(func(bone): return rows(skeleton.get_bone_global_rest(skeleton.find_bone(bone))))
	hero.get_node("AnimationTree")["parameters/playback"].start("move")
	hero.play(STEP)
	for blend in plan.blends:
		var rate: float = hero.blend(blend[0], blend[1])
		hero.position = Vector3.ZERO
		hero.get_node("AnimationTree")["parameters/playback"].start("move", true)
		var frames := []
		var speeds := []
		for frame in int(3.0 / rate / STEP):
			await physics_frame
			hero.play(STEP)
			speeds.append(hero.velocity.length())
			var above := skeleton.global_transform.translated(Vector3.DOWN * hero.position.y)
			frames.append(BONES.map(func(bone): return rows(above * skeleton.get_bone_global_pose(skeleton.find_bone(bone)))))
		found.blends.append({"rate": rate, "frames": frames, "speeds": speeds})
	FileAccess.open("res://found.json", FileAccess.WRITE).store_string(JSON.stringify(found))
	quit()


func trials() -> void:
	var clips := {}
	for clip in hero.clips.data.clips:
		clips[clip.engine_name] = clip
	for gait in {"stand": 0.0, "walk": 1.3, "run": 3.2}.keys():
		await begin("jump " + gait)
		await go({"stand": 0.0, "walk": 1.3, "run": 3.2}[gait], 4.0)
		hero.jump()
		await go(hero.wanted.z, 3.5)
	await begin("edge", 3.0)
	box(-1.0, 4.0, 0.0, 3.0)
	await go(1.3, 7.0)
	for way in ["crouch", "crawl"]:
		await begin(way)
		box(3.0, 4.5, 1.55 if way == "crouch" else clips.crawl_forward.obstacle.height, 3.0)
		hero.set(way + "ing", true)
		await go(1.0, 0.1)
		while hero.position.z < 3.5 and trial.path.size() < 1000:
			await go(1.0, 0.1)
		hero.set(way + "ing", false)
		await go(1.0, 10.0)
	await begin("vault")
	hero.vault(face(1.2, clips.vault.obstacle))
	await go(0.0, 6.0)
	await begin("vault run")
	await go(3.2, 3.5)
	hero.vault(face(14.0, clips.vault.obstacle))
	await go(3.2, 6.0)
	await begin("mantle")
	hero.rotate_y(0.4)
	hero.mantle(face(0.8, clips.mantle.obstacle))
	await go(0.0, 6.0)
	await begin("ladder")
	hero.climb(face(0.7, {"depth": 2.0, "height": 4.6}), 4.6)
	await go(0.0, 15.0)
	await begin("sit")
	trial.face = -0.3
	await go(0.0, 0.1)
	hero.sit(Transform3D(Basis.IDENTITY, Vector3(0, 0, trial.face)))
	await go(0.0, 4.0)
	hero.stand()
	await go(0.0, 3.0)


func begin(name: String, height := 0.0) -> void:
	trial = {"states": [], "path": [], "hands": [], "finished": 0, "floor": height}
	hero.wanted = Vector3.ZERO
	for frame in 300:
		await physics_frame
	for prop in props:
		prop.free()
	props.clear()
	hero.transform = Transform3D(Basis.IDENTITY, Vector3.UP * height)
	found.trials[name] = trial


func go(speed: float, seconds: float) -> void:
	hero.wanted = Vector3.BACK * speed
	for frame in int(seconds / STEP):
		await physics_frame
		trial.states.append(hero.get_node("AnimationTree")["parameters/playback"].get_current_node())
		trial.path.append([hero.position.x, hero.position.y - trial.floor, hero.position.z])
		var hands := ["Left", "Right"].map(func(side): return skeleton.find_bone("mixamorig_%sHand" % side))
		var wrists := hands.map(func(bone): return skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin)
		trial.hands.append(wrists.map(func(wrist): return [wrist.x, wrist.y, wrist.z]))


func face(ahead: float, obstacle: Dictionary) -> Transform3D:
	box(ahead, ahead + obstacle.depth, 0.0, obstacle.height)
	trial.face = ahead
	return Transform3D(Basis.IDENTITY, Vector3.BACK * ahead)


func box(near: float, far: float, bottom: float, top: float) -> void:
	var body := StaticBody3D.new()
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = BoxShape3D.new()
	body.get_child(0).shape.size = Vector3(4.0, top - bottom, far - near)
	body.position = Vector3(0.0, bottom + top, near + far) / 2.0
	root.add_child(body)
	props.append(body)


func rows(pose: Transform3D) -> Array:
	return range(3).map(func(i): return [pose.basis.x[i], pose.basis.y[i], pose.basis.z[i], pose.origin[i]]) + [[0, 0, 0, 1]]
