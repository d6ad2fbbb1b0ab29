extends SceneTree
## Steers res://set/hero.tscn, then holds each of some blends, and writes down where its feet are.

const BONES := ["mixamorig_LeftFoot", "mixamorig_LeftToeBase", "mixamorig_RightFoot", "mixamorig_RightToeBase"]
const STEP := 1.0 / 60.0

var hero: CharacterBody3D
var skeleton: Skeleton3D
var found := {"steps": [], "places": [], "blends": []}


func _initialize() -> void:
	var ground := StaticBody3D.new()
	ground.add_child(CollisionShape3D.new())
	ground.get_child(0).shape = WorldBoundaryShape3D.new()
	root.add_child(ground)
	hero = load("res://set/hero.tscn").instantiate()
	hero.keyboard = false
	hero.footstep.connect(func(foot): found.steps.append(foot))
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
	hero.set_physics_process(false)
	found.rest = BONES.map(func(bone): return rows(skeleton.get_bone_global_rest(skeleton.find_bone(bone))))
	for blend in plan.blends:
		var rate: float = hero.blend(blend[0], blend[1])
		hero.position = Vector3.ZERO
		hero.get_node("AnimationTree")["parameters/playback"].start("move", true)
		var frames := []
		for frame in int(3.0 / rate / STEP):
			await physics_frame
			hero.play(STEP)
			var above := skeleton.global_transform.translated(Vector3.DOWN * hero.position.y)
			frames.append(BONES.map(func(bone): return rows(above * skeleton.get_bone_global_pose(skeleton.find_bone(bone)))))
		found.blends.append({"rate": rate, "frames": frames})
	FileAccess.open("res://found.json", FileAccess.WRITE).store_string(JSON.stringify(found))
	quit()


func rows(pose: Transform3D) -> Array:
	return range(3).map(func(i): return [pose.basis.x[i], pose.basis.y[i], pose.basis.z[i], pose.origin[i]]) + [[0, 0, 0, 1]]
