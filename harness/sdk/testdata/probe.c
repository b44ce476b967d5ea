/* See README.md. It is in centimetres with Z up, left-handed, as Unreal is. */
#define RETICK_TCP
#include "../c/retick.h"

static const double RADIUS = 30, HEIGHT = 180, GRAVITY = 980, JUMP_SPEED = 420;
static const char *const MODES[] = {"falling", "walking", "swimming"};

typedef struct {
  const rt_level *level;
  rt_vec pos, vel;
  int mode, base, touching, steps; /* boxes count from 1 */
} probe;

static bool overlaps(const probe *p, double lift, rt_vec min, rt_vec max, rt_vec offset) {
  const rt_vec at = {p->pos.x - offset.x, p->pos.y - offset.y, p->pos.z - offset.z};
  return at.x - RADIUS < max.x && at.x + RADIUS > min.x && at.y - RADIUS < max.y && at.y + RADIUS > min.y &&
         at.z + lift < max.z && at.z + HEIGHT > min.z;
}

static int inside(const probe *p, const rt_move *m, rt_box_kind kind, double lift) {
  for (int i = 0; i < p->level->box_count; i++) {
    const rt_box *b = &p->level->boxes[i];
    if (b->kind == kind && overlaps(p, lift, b->min, b->max, rt_box_offset(b, m->time))) return i + 1;
  }
  return 0;
}

static void walk(probe *p, const rt_move *m, double *pos, double *vel, double speed) {
  const double from = *pos;
  *vel = speed;
  *pos += speed * m->dt;
  bool blocked = inside(p, m, RT_SOLID, 30) != 0;
  for (int i = 0; i < m->other_count; i++) {
    const rt_vec min = {-RADIUS, -RADIUS, 0}, max = {RADIUS, RADIUS, m->others[i].height};
    blocked = blocked || overlaps(p, 30, min, max, m->others[i].pos);
  }
  if (blocked) *pos = from, *vel = 0;
}

static void step(void *pawn, rt_move *m) {
  probe *p = (probe *)pawn;
  const rt_box *boxes = p->level->boxes;
  const char *plant = getenv("PLANT_AFTER");
  double speed = rt_input_of(m, "brake") != 0 ? 0 : rt_setting_of(p->level, "max_speed");
  if (plant && m->time > atoi(plant)) speed *= 1 + 1e-9;
  walk(p, m, &p->pos.x, &p->vel.x, m->wish.x * speed);
  walk(p, m, &p->pos.y, &p->vel.y, m->wish.y * speed);
  p->vel.z = (p->mode == 1 && m->jump ? JUMP_SPEED : p->vel.z) - GRAVITY * m->dt;
  p->pos.z += p->vel.z * m->dt;
  p->base = p->vel.z < 0 ? inside(p, m, RT_SOLID, -5) : 0;
  if (p->base) p->pos.z = boxes[p->base - 1].max.z + rt_box_offset(&boxes[p->base - 1], m->time).z, p->vel.z = 0;
  p->mode = inside(p, m, RT_WATER, HEIGHT / 2) ? 2 : p->base != 0;
  const int touching = inside(p, m, RT_TRIGGER, 0);
  if (touching != p->touching) rt_notice(m, touching ? "begin-touch" : "end-touch", boxes[(touching ? touching : p->touching) - 1].name);
  p->touching = touching;
  p->steps++;
  rt_trace(m, "probe", MODES[p->mode]);
}

static void spawn(void *pawn, const rt_level *level, rt_vec at) { ((probe *)pawn)->level = level, ((probe *)pawn)->pos = at; }

static void apply(void *pawn, const rt_event *event) {
  if (event->kind == RT_TELEPORT) ((probe *)pawn)->pos = event->vector;
}

static void pose(const void *pawn, rt_pose *out) {
  const probe *p = (const probe *)pawn;
  out->pos = p->pos, out->vel = p->vel, out->mode = MODES[p->mode];
  out->base = p->base ? p->level->boxes[p->base - 1].name : NULL;
  out->extra[0].name = "steps", out->extra[0].value = p->steps;
}

#define FIELDS(X) X(s, p->pos), X(s, p->vel), X(s, p->mode), X(s, p->base), X(s, p->touching), X(s, p->steps)

static void save(const void *pawn, rt_state *s) {
  const probe *p = (const probe *)pawn;
  FIELDS(RT_PUT);
}

static void restore(void *pawn, rt_state *s) {
  probe *p = (probe *)pawn;
  FIELDS(RT_GET);
}

static int play(const rt_mover *mover, const char *path) {
  const double wide = 40000.0 / 3;
  rt_value speed = {"max_speed", 1300.0 / 3}, brake = {"brake", 0};
  rt_box boxes[] = {{"floor", {-wide, -wide, -100}, {wide, wide, 100.0 / 71}, RT_SOLID, false, 0, NULL, 0},
                    {"gate", {100, -wide, 0}, {200, wide, 300}, RT_TRIGGER, false, 0, NULL, 0}};
  const rt_level level = {&speed, NULL, boxes, 1, 0, 2};
  const rt_vec elsewhere = {-300, 100.0 / 3, 200};
  probe p = {&level, {0, 0, 100}, {0, 0, 0}, 0, 0, 0, 0};
  rt_log log;
  rt_move m;
  memset(&m, 0, sizeof m);
  m.inputs = &brake, m.input_count = 1;
  rt_log_open(&log, path, mover, &level);
  for (int i = 0; m.time < 60; i++) {
    m.dt = 1.0 / (41 + i * 37 % 101);
    m.time += m.dt;
    if (i == 2000) p.pos = elsewhere;
    m.wish.x = (i % 400 - 150) / 400.0 * 0.9, m.wish.y = 1.0 / 3;
    m.jump = i % 97 == 0, brake.value = i % 500 > 490;
    rt_log_step(&log, "hero", &p, &m);
  }
  rt_log_leave(&log, "hero");
  return !rt_log_close(&log);
}

int main(int count, char **args) {
  static const rt_setting speed = {"max_speed", 410, 100, 900, RT_NUMBER, NULL}, brake = {"brake", 0, 0, 0, RT_SWITCH, NULL};
  static rt_mover m;
  setlocale(LC_ALL, "");
  m.name = "probe", m.left_handed = m.box_shaped = true;
  m.radius = RADIUS, m.height = HEIGHT, m.gravity = GRAVITY, m.jump_speed = JUMP_SPEED, m.max_step = 30;
  m.accepts = RT_MOVING_BOXES | RT_WATER_BOXES | RT_TRIGGERS | RT_SOLID_PAWNS, m.events = RT_TELEPORT;
  m.settings = &speed, m.inputs = &brake, m.setting_count = m.input_count = 1;
  m.pawn_size = sizeof(probe), m.spawn = spawn, m.step = step, m.pose = pose, m.save = save, m.restore = restore, m.apply = apply;
  if (count < 3) return rt_serve(&m);
  return strcmp(args[1], "play") ? rt_attach(&m, args[2]) : play(&m, args[2]);
}
