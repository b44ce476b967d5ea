/* A stand-in for your game: a box that walks, steps up and jumps among boxes, in centimetres with Z up. Of retick it
 * uses only the level's boxes. */
#ifndef WALKER_H
#define WALKER_H

#include "retick.h"

/* SKIN is the room that a walker keeps from every surface. */
static const double RADIUS = 30, HEIGHT = 180, GRAVITY = 980, TERMINAL_SPEED = 4000, JUMP_SPEED = 420, MAX_STEP = 30, SKIN = 0.1;
static const double ROUNDING = 1e-6;
enum { UP = 2 };

typedef struct {
  const rt_level *level;
  double speed;
  rt_vec pos, vel;
  bool grounded, jump_held;
} walker;

static double *along(rt_vec *v, int axis) { return axis == 0 ? &v->x : axis == 1 ? &v->y : &v->z; }

/* Returns the room between the shape at pos and a box that lies in a direction. It is negative if they overlap. */
static double gap_to(rt_vec pos, rt_box box, int axis, double direction) {
  if (direction > 0) return *along(&box.min, axis) - (*along(&pos, axis) + (axis == UP ? HEIGHT : RADIUS));
  return *along(&pos, axis) - (axis == UP ? 0 : RADIUS) - *along(&box.max, axis);
}

static bool overlaps(rt_vec pos, rt_box box, int axis) {
  return gap_to(pos, box, axis, 1) < -ROUNDING && gap_to(pos, box, axis, -1) < -ROUNDING;
}

/* Moves pos along one axis, and returns whether it was blocked. */
static bool sweep(const rt_level *level, rt_vec *pos, int axis, double distance) {
  const double direction = distance < 0 ? -1 : 1;
  double room = distance * direction;
  for (int i = 0; i < level->box_count; i++) {
    const rt_box box = level->boxes[i];
    if (!overlaps(*pos, box, (axis + 1) % 3) || !overlaps(*pos, box, (axis + 2) % 3)) continue;
    const double gap = gap_to(*pos, box, axis, direction);
    if (gap > -2 * ROUNDING && gap - SKIN < room) room = gap > SKIN ? gap - SKIN : 0;
  }
  *along(pos, axis) += direction * room;
  return room < distance * direction;
}

/* Starts a walker on top of whatever its place is inside. */
static void walker_spawn(walker *w, const rt_level *level, double speed, rt_vec at) {
  w->level = level, w->speed = speed, w->pos = at;
  for (int i = 0; i < level->box_count; i++) {
    const rt_box box = level->boxes[i];
    if (overlaps(w->pos, box, 0) && overlaps(w->pos, box, 1) && overlaps(w->pos, box, UP)) {
      w->pos.z = box.max.z + SKIN;
      i = -1; /* the new place may be inside an earlier box */
    }
  }
}

/* Moves along a horizontal axis. Where that is blocked, a walker on the ground tries it one step higher. */
static void walk(walker *w, int axis, double distance) {
  rt_vec raised = w->pos;
  if (!sweep(w->level, &w->pos, axis, distance)) return;
  if (w->grounded) {
    sweep(w->level, &raised, UP, MAX_STEP);
    sweep(w->level, &raised, axis, distance);
    const bool lands = sweep(w->level, &raised, UP, w->pos.z - raised.z - SKIN);
    if (lands && (*along(&raised, axis) - *along(&w->pos, axis)) * (distance < 0 ? -1 : 1) > ROUNDING) {
      w->pos = raised;
      return;
    }
  }
  *along(&w->vel, axis) = 0;
}

static void fall(walker *w, double dt) {
  double end = w->vel.z - GRAVITY * dt;
  if (end < -TERMINAL_SPEED) end = -TERMINAL_SPEED;
  const double distance = (w->vel.z + end) / 2 * dt; /* the mean speed makes a jump as high at any frame rate */
  w->vel.z = end;
  if (!sweep(w->level, &w->pos, UP, distance)) return;
  w->grounded = distance < 0;
  if (w->grounded || end > 0) w->vel.z = 0;
}

static void walker_step(walker *w, rt_vec wish, bool jump, double dt) {
  if (w->grounded && jump && !w->jump_held) {
    w->vel.z = JUMP_SPEED;
    w->grounded = false;
  }
  w->jump_held = jump;
  for (int axis = 0; axis < UP; axis++) {
    *along(&w->vel, axis) = *along(&wish, axis) * w->speed;
    walk(w, axis, *along(&w->vel, axis) * dt);
  }
  if (!w->grounded) {
    fall(w, dt);
    return;
  }
  rt_vec lowered = w->pos;
  w->grounded = sweep(w->level, &lowered, UP, -MAX_STEP - SKIN);
  if (w->grounded) w->pos = lowered;
}

#endif
