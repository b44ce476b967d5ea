# See README.md. It is in metres with Y up. Godot takes arguments for its own, so these are in PROBE_COMMAND and PROBE_FILE.
extends SceneTree

const Retick := preload("retick.gd")
const HELLO := {
	name = "probe", shape = "box", limits = {radius = 0.3, height = 1.8, gravity = 9.8, jump_speed = 4.2, max_step = 0.3},
	accepts = ["moving_boxes", "water", "triggers", "solid_pawns"], events = ["teleport"],
	settings = [{"name": "max_speed", "default": 4.1, "min": 1, "max": 9}], inputs = [{name = "brake", default = false}],
}


class Probe:
	const Retick := preload("retick.gd")
	var level: Retick.Level
	var pos := Vector3()
	var vel := Vector3()
	var mode := "falling"
	var base := ""
	var touching := ""
	var steps := 0
	var plant_after := float(OS.get_environment("PLANT_AFTER")) if OS.has_environment("PLANT_AFTER") else INF

	func shape(at: Vector3, lift: float) -> AABB:
		return AABB(at + Vector3(-0.3, lift, -0.3), Vector3(0.6, 1.8 - lift, 0.6))

	func inside(move: Retick.Move, kind: String, lift: float) -> Object:
		for box in level.boxes:
			if box.kind == kind and shape(pos, lift).intersects(AABB(box.from + box.offset_at(move.time), box.to - box.from)):
				return box
		return null

	func step(move: Retick.Move) -> void:
		var speed: float = 0.0 if move.inputs.brake else level.settings.max_speed * (1.000001 if move.time > plant_after else 1.0)
		for axis in [0, 2]:
			var from := pos
			vel[axis] = move.wish[axis] * speed
			pos[axis] += vel[axis] * move.dt
			var blocked := inside(move, "solid", 0.3) != null
			for other in move.others:
				blocked = blocked or shape(pos, 0.3).intersects(shape(other.pos, 0))
			if blocked:
				pos = from
				vel[axis] = 0
		vel.y = (4.2 if mode == "walking" and move.jump else vel.y) - 9.8 * move.dt
		pos.y += vel.y * move.dt
		var ground: Object = inside(move, "solid", -0.05) if vel.y < 0 else null
		if ground:
			pos.y = ground.to.y + ground.offset_at(move.time).y
			vel.y = 0
		base = ground.name if ground else ""
		mode = "swimming" if inside(move, "water", 0.9) else "walking" if ground else "falling"
		var trigger := inside(move, "trigger", 0)
		if trigger and touching == "":
			touching = trigger.name
			move.notices.append({kind = "begin-touch", other = touching})
		elif not trigger and touching != "":
			move.notices.append({kind = "end-touch", other = touching})
			touching = ""
		steps += 1
		if move.tracing:
			move.trace.append({step = "probe", text = mode})

	func pose() -> Dictionary:
		return {pos = pos, vel = vel, mode = mode, base = base, extra = {steps = steps}}

	func save_state() -> Array:
		return [pos, vel, mode, base, touching, steps]

	func restore_state(state: Array) -> void:
		for key in ["pos", "vel", "mode", "base", "touching", "steps"]:
			set(key, state.pop_front())

	func apply(event: Dictionary) -> void:
		pos = event.at


var server: Retick.Server


func load_level(_level: Retick.Level) -> void:
	pass


func spawn(level: Retick.Level, at: Vector3) -> Object:
	var pawn := Probe.new()
	pawn.level = level
	pawn.pos = at
	return pawn


func add_box(level: Retick.Level, name: String, kind: String, from: Vector3, to: Vector3) -> void:
	var box := Retick.Box.new()
	box.name = name
	box.kind = kind
	box.from = from
	box.to = to
	level.boxes.append(box)


func play(path: String) -> void:
	var far := 400.0 / 3
	var level := Retick.Level.new()
	level.settings = {max_speed = 13.0 / 3}
	add_box(level, "floor", "solid", Vector3(-far, -1, -far), Vector3(far, 1.0 / 71, far))
	add_box(level, "gate", "trigger", Vector3(1, 0, -far), Vector3(2, 3, far))
	var moves := Retick.MoveLog.new(path, HELLO, level)
	var pawn := spawn(level, Vector3.UP)
	var move := Retick.Move.new()
	var i := 0
	while move.time < 60:
		move.dt = 1.0 / (41 + i * 37 % 101)
		move.time += move.dt
		if i == 2000:
			pawn.pos = Vector3(-3, 2, 1.0 / 3)
		move.wish = Vector3((i % 400 - 150) / 400.0 * 0.9, 0, 1.0 / 3)
		move.jump = i % 97 == 0
		move.inputs = {brake = i % 500 > 490}
		moves.step("hero", pawn, move)
		i += 1
	moves.leave("hero")


func _initialize() -> void:
	if OS.get_environment("PROBE_COMMAND") == "play":
		play(OS.get_environment("PROBE_FILE"))
	else:
		server = Retick.Server.new(HELLO, self, OS.get_environment("PROBE_FILE"))


func _iteration(_delta: float) -> bool:
	if server == null or not server.poll():
		quit()
	return false
