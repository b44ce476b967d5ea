# The glue between retick and the game's movement, which here is walker.gd.
extends SceneTree

const Retick := preload("retick.gd")
const Walker := preload("walker.gd")

class Pawn extends "walker.gd":
	const Retick := preload("retick.gd")  # an inner class can't take its types from outside

	func step(move: Retick.Move) -> void:
		run(move.wish, move.jump, move.dt)

	func pose() -> Dictionary:
		return {pos = translation, vel = velocity, mode = "walking" if is_on_floor() else "falling"}

	func save_state() -> Array:
		return [translation, velocity, jump_held, is_on_floor()]

	func restore_state(state: Array) -> void:
		translation = state[0]
		velocity = state[1]
		jump_held = state[2]
		Retick.Godot.set_on_floor(self, state[3])

var server := Retick.Server.new({name = "walker", accepts = ["triangles"], limits = {
	radius = Walker.RADIUS, height = Walker.HEIGHT, max_speed = Walker.SPEED, gravity = Walker.GRAVITY,
	jump_speed = Walker.JUMP_SPEED, max_slope = Walker.MAX_SLOPE, max_step = Walker.SNAP, floor_gap = 0.01, tick_hz = 60,
}}, self)

func load_level(level: Retick.Level) -> void:
	Retick.Godot.build_level(root, level)

func spawn(_level: Retick.Level, at: Vector3) -> Object:
	return Retick.Godot.add_pawn(root, Pawn.new(), at)

func _iteration(_delta: float) -> bool:
	if not server.poll():
		quit()
	return false
