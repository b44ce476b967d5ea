/* The glue between retick and the game's movement, which here is walker.h. It compiles as C and as C++. */
#include "retick.h"
#include "walker.h"

static void spawn(void *pawn, const rt_level *level, rt_vec at) {
  walker_spawn((walker *)pawn, level, rt_setting_of(level, "max_speed"), at);
}

static void step(void *pawn, rt_move *move) { walker_step((walker *)pawn, move->wish, move->jump, move->dt); }

static void pose(const void *pawn, rt_pose *out) {
  const walker *w = (const walker *)pawn;
  out->pos = w->pos, out->vel = w->vel, out->mode = w->grounded ? "walking" : "falling";
}

static void save(const void *pawn, rt_state *state) {
  const walker *w = (const walker *)pawn;
  RT_PUT(state, w->pos), RT_PUT(state, w->vel), RT_PUT(state, w->grounded), RT_PUT(state, w->jump_held);
}

static void restore(void *pawn, rt_state *state) {
  walker *w = (walker *)pawn;
  RT_GET(state, w->pos), RT_GET(state, w->vel), RT_GET(state, w->grounded), RT_GET(state, w->jump_held);
}

int main(void) {
  static const rt_setting speed = {"max_speed", 600, 200, 1000, RT_NUMBER, "in cm/s"};
  static rt_mover m;
  m.name = "walker", m.unit = 1, m.left_handed = true, m.box_shaped = true;
  m.radius = RADIUS, m.height = HEIGHT, m.floor_gap = m.skin = SKIN, m.max_step = MAX_STEP;
  m.gravity = GRAVITY, m.terminal_speed = TERMINAL_SPEED, m.jump_speed = JUMP_SPEED;
  m.settings = &speed, m.setting_count = 1;
  m.pawn_size = sizeof(walker), m.spawn = spawn, m.step = step, m.pose = pose, m.save = save, m.restore = restore;
  return rt_serve(&m);
}
