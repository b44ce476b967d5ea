# A stand-in for your game: a capsule that runs and jumps, with its origin at its feet. It knows nothing of retick.
extends KinematicBody

const RADIUS := 0.3
const HEIGHT := 1.8
const SPEED := 6.0
const GRAVITY := 9.8
const JUMP_SPEED := 4.5
const MAX_SLOPE := 45.0
# It keeps to a floor that drops away by no more than this.
const SNAP := 0.1

var velocity := Vector3()
var jump_held := false


func _init() -> void:
	var capsule := CapsuleShape.new()
	capsule.radius = RADIUS
	capsule.height = HEIGHT - 2 * RADIUS  # without the caps
	var holder := CollisionShape.new()
	holder.shape = capsule
	holder.transform = Transform(Basis(Vector3.RIGHT, PI / 2), Vector3.UP * HEIGHT / 2)  # a capsule lies along Z
	add_child(holder)


# The game calls this from _physics_process.
func run(wish: Vector3, jump: bool, delta: float) -> void:
	var snap := Vector3.DOWN * SNAP
	velocity = _along_walls(wish * SPEED, delta) + Vector3.UP * (0.0 if is_on_floor() else velocity.y)
	if is_on_floor() and jump and not jump_held:
		velocity.y = JUMP_SPEED
		snap = Vector3()
	jump_held = jump
	# Half of gravity before the move and half after it give the mean speed, so a jump is as high at any frame rate.
	velocity.y -= GRAVITY * delta / 2
	var rise := velocity.y
	velocity = move_and_slide_with_snap(velocity, snap, Vector3.UP, true, 4, deg2rad(MAX_SLOPE))
	if not is_on_floor():
		# A ceiling ends a rise, and no face adds to one.
		velocity.y = min(velocity.y, rise) - GRAVITY * delta / 2


# move_and_slide would carry a runner up any face that isn't upright, so a steep one is met as a wall.
func _along_walls(speed: Vector3, delta: float) -> Vector3:
	var hit := move_and_collide(speed * delta, true, true, true)
	if hit == null or hit.normal.y <= 0.01 or hit.normal.y >= cos(deg2rad(MAX_SLOPE)):
		return speed
	var out := Vector3(hit.normal.x, 0, hit.normal.z).normalized()
	return speed - out * min(speed.dot(out), 0)
