# retick's SDK for GDScript, as Godot 3.2 has it. What Godot 4 names otherwise is kept in the class Godot, at the end.
#
# A pawn is any object with these methods, usually your KinematicBody:
#   step(move: Move) -> void
#   pose() -> Dictionary       pos (the feet) and vel; perhaps mode, yaw, base, height, cap and extra
#   save_state() -> Array      all that a later step depends on: any values but objects
#   restore_state(state: Array) -> void
#   apply(event: Dictionary) -> void, if the hello lists events
# A hello is a Dictionary with the keys in docs/reference/protocol.md. Its space is Godot's unless it says otherwise, and a setting
# that has a limit's name gives that limit. Times are in seconds and angles in degrees. Numbers cross with all their bits.
extends Reference


class Box:
	var name := ""
	var from := Vector3()
	var to := Vector3()
	var kind := "solid"  # or "water" or "trigger"
	var step_up := true
	var spin := 0.0  # in degrees a second about its centre, counter-clockwise as seen from above
	var times := []  # of the waypoints of its path
	var offsets := []

	# Returns how far along its path the box has got at a match time.
	func offset_at(time: float) -> Vector3:
		if times.size() == 0:
			return Vector3()
		if times[-1] <= 0:
			return offsets[-1]
		var now := fmod(time, times[-1])
		var next := times.bsearch(now, false)
		if next == 0:
			return offsets[0]
		var share: float = (now - times[next - 1]) / (times[next] - times[next - 1])
		return offsets[next - 1] + (offsets[next] - offsets[next - 1]) * share


class Level:
	var settings := {}
	var corners := []  # three for each triangle, counter-clockwise as seen from its front
	var boxes := []


# One move: the input, and lists that the step may add to.
class Move:
	var dt := 0.0
	var time := 0.0  # the match time at its end, which places moving boxes
	var wish := Vector3()  # the horizontal direction asked for, of length 0 to 1
	var forward := 0.0
	var right := 0.0
	var yaw := 0.0  # 0 faces +X, and it grows counter-clockwise as seen from above
	var pitch := 0.0
	var jump := false
	var crouch := false
	var walk := false
	var inputs := {}
	var others := []  # the solid pawns that are in the way, each {pawn, pos, height}

	var via := []  # add the corners of a path that isn't straight
	var notices := []  # add what happened, such as {kind = "begin-touch", other = box.name}
	var tracing := false  # explain wants lines added to trace
	var trace := []  # each {step, text}


# Answers retick, for --mover 'tcp:COMMAND' or 'attach:FILE'. The host has the methods load_level(level: Level), which
# builds its world in place of the last, and spawn(level: Level, at: Vector3), which returns a pawn.
class Server:
	var _hello: Dictionary
	var _host: Object
	var _peer := StreamPeerTCP.new()
	var _json := Json.new()
	var _level := Level.new()
	var _pawns := {}

	# Give the FILE of attach:FILE in a program that retick did not start.
	func _init(hello: Dictionary, host: Object, attach := "") -> void:
		_hello = hello
		_host = host
		var invitation := OS.get_environment("RETICK_CONNECT") if attach == "" else Godot.read_file(attach)
		var parts := invitation.strip_edges().replace(":", " ").split(" ")
		if parts.size() != 3:
			printerr("retick has left no address: put tcp: before the command of --mover, or give it attach:FILE")
		elif Godot.connect_locally(_peer, int(parts[1])):
			_send(parts[2])

	# Call this once in each physics frame. It returns true when a frame must pass for a new level to take effect, and
	# false when retick has finished.
	func poll() -> bool:
		var line := _receive()
		while line != "":
			var request: Dictionary = Godot.parse(line)
			var reply := _answer(request)
			_send('{"reply":%d%s}' % [request.id, reply])
			if request.op == "level":
				return true
			line = _receive()
		_reset()
		return false

	func _send(line: String) -> void:
		_peer.put_data(Godot.utf8(line + "\n"))

	# Returns "" once the connection has ended. Only one request is sent at a time.
	func _receive() -> String:
		var line := StreamPeerBuffer.new()
		while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED:
			var piece := _peer.get_data(int(max(1, _peer.get_available_bytes())))
			if piece[0] != OK:
				break
			line.put_data(piece[1])
			if piece[1][-1] == 10:
				return line.data_array.get_string_from_utf8()
		return ""

	# Returns the members of a reply, each after a comma.
	func _answer(request: Dictionary) -> String:
		var pawn: Object = _pawns.get(request.get("pawn"))
		match request.op:
			"step":
				var poses := ""
				for input in request.moves:
					poses += "," + _json.stepped(_pawns[input.pawn], _json.read_move(input, request.has("trace")))
				return ',"poses":[%s]' % poses.substr(1)
			"hello":
				return "," + _json.describe(_hello).substr(1).trim_suffix("}")
			"echo":
				return ',"numbers":' + _json.write(_json.numbers(request.numbers))
			"level":
				_level = _json.read_level(request)
				_host.load_level(_level)
				return ""
			"reset":
				_reset()
				return ""
			"spawn":
				_remove(request.pawn)
				pawn = _host.spawn(_level, _json.vector(request.at))
				_pawns[request.pawn] = pawn
			"save":
				return ',"state":' + _json.state_of(pawn)
			"restore":
				pawn.restore_state(Marshalls.base64_to_variant(request.state))
			"event":
				pawn.apply(_json.read_event(request))
			_:
				return ',"error":"this SDK does not know that request"'
		return ',"pose":' + _json.write(pawn.pose())

	func _remove(name: String) -> void:
		if _pawns.get(name) is Node:
			_pawns[name].free()
		_pawns.erase(name)

	func _reset() -> void:
		for name in _pawns.keys():
			_remove(name)


# Records the moves of a running game in a file whose name ends in .moves.jsonl.
class MoveLog:
	var _file: Object
	var _json := Json.new()
	var _states := {}  # each pawn's after its latest move
	var _unsaved := 0

	# The level is what your world holds, from which a mover can build one like it. If the file can't be made, step only steps.
	func _init(path: String, hello: Dictionary, level: Level) -> void:
		_file = Godot.create_file(path)
		_write('{"move_log":1,"hello":%s}' % _json.describe(hello))
		_write('{"level":%s}' % _json.describe_level(level))

	# Call this in place of pawn.step. If the game has changed the pawn since its last move, that is recorded too.
	func step(name: String, pawn: Object, move: Move) -> void:
		_unsaved += 1
		if _unsaved > 120 * _states.size():
			for other in _states:
				_write('{"save":%s,"state":%s}' % [_json.write(other), _states[other]])
			_unsaved = 0
			flush()
		var before := _json.state_of(pawn)
		if before != _states.get(name, ""):
			_write('{"set":%s,"state":%s,"pose":%s}' % [_json.write(name), before, _json.write(pawn.pose())])
		var input := _json.describe_move(name, move)
		_write('{"move":%s,"pose":%s}' % [input, _json.stepped(pawn, move)])
		_states[name] = _json.state_of(pawn)

	# Notes that a pawn is gone.
	func leave(name: String) -> void:
		if _states.erase(name):
			_write('{"leave":%s}' % _json.write(name))

	# Hands the lines so far to the system. That also happens every 120 moves, and when the log is freed.
	func flush() -> void:
		if _file != null:
			_file.seek_end()  # seeking flushes, and 3.2 has no other way

	func _write(line: String) -> void:
		if _file != null:
			_file.store_line(line)


# Godot rounds the decimals that it prints and parses, so a number that isn't whole travels as a string of its bits.
class Json:
	const LIMITS := [
		"radius", "height", "crouch_height", "max_speed", "fly_speed", "swim_speed", "jump_speed", "gravity",
		"terminal_speed", "max_slope", "max_step", "floor_gap", "skin", "tick_hz", "grid", "extent",
	]
	var _bits := StreamPeerBuffer.new()

	# The value is any that JSON has, or a Vector3.
	func write(value) -> String:
		var text := ""
		match typeof(value):
			Godot.FLOAT:
				return _write_number(value)
			TYPE_VECTOR3:
				return "[%s,%s,%s]" % [_write_number(value.x), _write_number(value.y), _write_number(value.z)]
			TYPE_ARRAY:
				for item in value:
					text += "," + write(item)
				return "[%s]" % text.substr(1)
			TYPE_DICTIONARY:
				for key in value:
					text += ',"%s":%s' % [str(key).json_escape(), write(value[key])]
				return "{%s}" % text.substr(1)
			TYPE_BOOL:
				return "true" if value else "false"
			TYPE_INT:
				return str(value)
		return '"%s"' % str(value).json_escape()

	func _write_number(x: float) -> String:
		_bits.seek(0)
		_bits.put_double(x)
		_bits.seek(0)
		var bits := _bits.get_64()
		if bits == 0 or (abs(x) >= 1 and abs(x) < 1e9 and x == floor(x)):
			return str(int(x))
		return '"0x%08x%08x"' % [(bits >> 32) & 0xffffffff, bits & 0xffffffff]

	# The value is a whole number, a switch, or a string of bits.
	func number(value) -> float:
		if typeof(value) != TYPE_STRING:
			return float(value)
		var bits: int = value.substr(0, 6).hex_to_int() << 48
		bits |= ("0x" + value.substr(6, 6)).hex_to_int() << 24
		bits |= ("0x" + value.substr(12, 6)).hex_to_int()
		_bits.seek(0)
		_bits.put_64(bits)
		_bits.seek(0)
		return _bits.get_double()

	func numbers(list: Array) -> Array:
		var all := []
		for value in list:
			all.append(number(value))
		return all

	func vector(list: Array, at := 0) -> Vector3:
		return Vector3(number(list[at]), number(list[at + 1]), number(list[at + 2]))

	func values(named: Dictionary) -> Dictionary:
		for name in named:
			if typeof(named[name]) != TYPE_BOOL:
				named[name] = number(named[name])
		return named

	func state_of(pawn: Object) -> String:
		return '"%s"' % Marshalls.variant_to_base64(pawn.save_state())

	# Runs a move, and returns the pose after it.
	func stepped(pawn: Object, move: Move) -> String:
		move.via = []
		move.notices = []
		pawn.step(move)
		var text := write(pawn.pose()).trim_suffix("}")
		if move.via.size() > 0:
			text += ',"via":' + write(move.via)
		if move.notices.size() > 0:
			text += ',"notices":' + write(move.notices)
		if move.tracing:
			text += ',"trace":' + write(move.trace)
		return text + "}"

	func describe(hello: Dictionary) -> String:
		var whole := {protocol = 1, floats = "bits", echo = true, save = true, space = {unit = 100, up = "y"}, limits = {}}
		for key in hello:
			whole[key] = hello[key]
		whole.limits = whole.limits.duplicate()
		for setting in hello.get("settings", []):
			if setting.name in LIMITS and not whole.limits.has(setting.name):
				whole.limits[setting.name] = setting.name
		return write(whole)

	func describe_level(level: Level) -> String:
		var triangles := []
		for corner in level.corners:
			for axis in 3:
				triangles.append(corner[axis])
		var boxes := []
		for box in level.boxes:
			var path := []
			for i in box.times.size():
				path.append({time = box.times[i], offset = box.offsets[i]})
			boxes.append({
				"name": box.name, "min": box.from, "max": box.to, "kind": box.kind, "step_up": box.step_up,
				"spin": box.spin, "path": path,
			})
		return write({settings = level.settings, triangles = triangles, boxes = boxes})

	func describe_move(pawn: String, move: Move) -> String:
		var input := {pawn = pawn}
		for key in ["dt", "time", "wish", "forward", "right", "yaw", "pitch", "jump", "crouch", "walk", "inputs", "others"]:
			input[key] = move.get(key)
		return write(input)

	func read_level(request: Dictionary) -> Level:
		var level := Level.new()
		level.settings = values(request.settings)
		for at in range(0, request.triangles.size(), 3):
			level.corners.append(vector(request.triangles, at))
		for given in request.boxes:
			var box := Box.new()
			box.name = given.name
			box.from = vector(given["min"])
			box.to = vector(given["max"])
			box.kind = given.kind
			box.step_up = given.step_up
			box.spin = number(given.spin)
			for waypoint in given.path:
				box.times.append(number(waypoint.time))
				box.offsets.append(vector(waypoint.offset))
			level.boxes.append(box)
		return level

	func read_move(input: Dictionary, tracing: bool) -> Move:
		var move := Move.new()
		move.dt = number(input.dt)
		move.time = number(input.time)
		move.wish = vector(input.wish)
		move.forward = number(input.forward)
		move.right = number(input.right)
		move.yaw = number(input.yaw)
		move.pitch = number(input.pitch)
		move.jump = input.jump
		move.crouch = input.crouch
		move.walk = input.walk
		move.inputs = values(input.get("inputs", {}))
		for other in input.get("others", []):
			move.others.append({pawn = other.pawn, pos = vector(other.pos), height = number(other.height)})
		move.tracing = tracing
		return move

	# An event has its kind, and one of at, velocity, value and buff.
	func read_event(request: Dictionary) -> Dictionary:
		for key in ["at", "velocity"]:
			if request.has(key):
				return {"kind": request.kind, key: vector(request[key])}
		if request.has("buff"):
			return {kind = request.kind, buff = values(request.buff)}
		return {kind = request.kind, value = number(request.value)}


# Helpers for a real physics body, and the engine's calls that Godot 4 names otherwise.
class Godot:
	const FLOAT := TYPE_REAL
	# Pawns never meet in a mover's world, so the level is on one collision layer and they are on another.
	const LEVEL_LAYER := 1
	const PAWN_LAYER := 2
	# The pad is a floor on a layer of its own, for set_on_floor.
	const PAD_LAYER := 1 << 19

	# Replaces the node "RetickLevel" under a parent by one with the level's triangles and still, solid boxes.
	static func build_level(parent: Node, level: Level) -> void:
		if parent.has_node("RetickLevel"):
			parent.get_node("RetickLevel").free()
		var body := StaticBody.new()
		body.name = "RetickLevel"
		for box in level.boxes:
			if box.kind == "solid" and box.spin == 0 and box.times.size() == 0:
				add_box(body, box.from, box.to)
		if level.corners.size() > 0:
			var faces := PoolVector3Array()
			for at in range(0, level.corners.size(), 3):
				for corner in [0, 2, 1]:  # Godot's fronts are clockwise
					faces.append(level.corners[at + corner])
			var mesh := ConcavePolygonShape.new()
			mesh.set_faces(faces)
			add_shape(body, mesh, Transform())
		var pad := StaticBody.new()
		pad.collision_layer = PAD_LAYER
		pad.collision_mask = 0
		add_box(pad, Vector3(-10, -1, -10), Vector3(10, 0, 10))
		body.add_child(pad)
		parent.add_child(body)

	static func add_box(body: Node, from: Vector3, to: Vector3) -> void:
		var shape := BoxShape.new()
		shape.extents = (to - from) / 2
		add_shape(body, shape, Transform(Basis(), (from + to) / 2))

	static func add_shape(body: Node, shape: Shape, place: Transform) -> void:
		var holder := CollisionShape.new()
		holder.shape = shape
		holder.transform = place
		body.add_child(holder)

	# Puts a body into the world, with its origin at a place.
	static func add_pawn(parent: Node, body: KinematicBody, at: Vector3) -> KinematicBody:
		body.collision_layer = PAWN_LAYER
		body.collision_mask = LEVEL_LAYER
		body.transform.origin = at
		parent.add_child(body)
		return body

	# is_on_floor() is state that has no setter, so this makes one move that does or doesn't land on the pad.
	static func set_on_floor(body: KinematicBody, on_floor: bool) -> void:
		var place := body.transform
		var mask := body.collision_mask
		body.collision_mask = PAD_LAYER
		body.transform.origin = Vector3(0, 10, 0)
		body.move_and_slide(Vector3(0, -20 / body.get_physics_process_delta_time() if on_floor else 0.0, 0), Vector3.UP)
		body.collision_mask = mask
		body.transform = place

	static func connect_locally(peer: StreamPeerTCP, port: int) -> bool:
		peer.connect_to_host("127.0.0.1", port)
		while peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
			OS.delay_msec(1)
		if peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
			return false
		peer.set_no_delay(true)
		return true

	static func parse(line: String) -> Dictionary:
		return parse_json(line)

	static func utf8(text: String) -> PoolByteArray:
		return text.to_utf8()

	static func read_file(path: String) -> String:
		var file := File.new()
		return file.get_as_text() if file.open(path, File.READ) == OK else ""

	static func create_file(path: String) -> File:
		var file := File.new()
		return file if file.open(path, File.WRITE) == OK else null
