/* retick's SDK for C99 and C++11. Include it wherever you need it: there is nothing to link.
 *
 * Fill in an rt_mover, and call rt_serve from main. rt_log_open records moves inside your running game.
 * Lengths are in your own units and axes, and a position is the pawn's feet. Times are in seconds and angles in degrees.
 * Every number crosses with all its bits, in any locale. docs/reference/protocol.md has each field's meaning.
 * Define RETICK_TCP first to get sockets, for --mover tcp:COMMAND and attach:FILE. */
#ifndef RETICK_H
#define RETICK_H

#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { double x, y, z; } rt_vec;
/* A setting's or an input's value, or one of your own for rows. A switch is 0 or 1. */
typedef struct { const char *name; double value; } rt_value;

typedef enum { RT_NUMBER, RT_WHOLE, RT_SWITCH } rt_setting_kind;
typedef struct { const char *name; double initial, min, max; rt_setting_kind kind; const char *doc; } rt_setting;

typedef enum { RT_SOLID, RT_WATER, RT_TRIGGER } rt_box_kind;
typedef struct { double time; rt_vec offset; } rt_waypoint;
typedef struct {
  const char *name;
  rt_vec min, max;
  rt_box_kind kind;
  bool no_step_up;
  double spin; /* in degrees a second, counter-clockwise as seen from above */
  rt_waypoint *path; /* see rt_box_offset */
  int path_count;
} rt_box;

typedef struct {
  rt_value *settings;
  rt_vec *corners; /* three for each triangle */
  rt_box *boxes;
  int setting_count, triangle_count, box_count;
} rt_level;

typedef struct { char *bytes; size_t size, room; } rt_text;
typedef struct { const char *pawn; rt_vec pos; double height; } rt_other;

typedef struct {
  double dt, time; /* time is the match time at the move's end, and places moving boxes */
  rt_vec wish;     /* the horizontal direction asked for, of length 0 to 1 */
  double forward, right, yaw, pitch; /* yaw 0 faces +X, and grows counter-clockwise as seen from above */
  bool jump, crouch, walk;
  rt_value *inputs;
  rt_other *others; /* the solid pawns that are in the way */
  int input_count, other_count;
  bool tracing; /* explain wants calls of rt_trace */
  rt_text via_, notices_, trace_;
} rt_move;

enum { RT_MAX_EXTRA = 32 };
typedef struct {
  rt_vec pos, vel;
  const char *mode; /* "walking", "falling", "flying", "swimming", or one of your own */
  const char *base; /* the name of the box or pawn that it stands on */
  double height, cap, yaw;
  bool has_yaw;
  rt_value extra[RT_MAX_EXTRA]; /* values of your own, for rows and goldens, up to the first with no name */
} rt_pose;

enum { RT_TELEPORT = 1, RT_IMPULSE = 2, RT_WEAPON_PENALTY = 4, RT_FLY = 8, RT_BUFF = 16 };
/* vector is a teleport's place or an impulse's velocity. The last three are a buff's. */
typedef struct { int kind; rt_vec vector; double value, acceleration, speed, seconds; } rt_event;

/* A pawn's saved state. Put in each field that a later step depends on, and get them back in the same order. */
typedef struct { rt_text hex_; const char *unread_; bool cut_short_; } rt_state;
#define RT_PUT(state, field) rt_put(state, &(field), sizeof(field))
#define RT_GET(state, field) rt_get(state, &(field), sizeof(field))

enum { RT_TRIANGLES = 1, RT_MOVING_BOXES = 2, RT_WATER_BOXES = 4, RT_TRIGGERS = 8, RT_NO_STEP_BOXES = 16, RT_SOLID_PAWNS = 32 };

/* Start from all zeros. A limit left at zero is not declared; a setting that has a limit's name gives that limit. */
typedef struct {
  const char *name, *version;
  double unit; /* the centimetres in one of your units */
  bool y_up, left_handed, box_shaped, one_sided;
  double radius, height, crouch_height, max_speed, fly_speed, swim_speed, jump_speed, gravity, terminal_speed;
  double max_slope, max_step, floor_gap, skin, tick_hz, grid, extent;
  int accepts, events; /* sums of RT_TRIANGLES and its like, and of RT_TELEPORT and its like */
  const rt_setting *settings, *inputs;
  int setting_count, input_count;
  const char *const *modes, *const *notices; /* words of your own, up to a NULL */

  size_t pawn_size; /* spawn is given this many zeroed bytes; a C++ object goes there by placement new */
  void (*spawn)(void *pawn, const rt_level *level, rt_vec at); /* the level outlives the pawn */
  void (*step)(void *pawn, rt_move *move);
  void (*pose)(const void *pawn, rt_pose *pose);
  void (*save)(const void *pawn, rt_state *state); /* without these two, only the server runs */
  void (*restore)(void *pawn, rt_state *state);
  void (*load)(const rt_level *level); /* optional, as are the rest: builds your world, in place of the last */
  void (*apply)(void *pawn, const rt_event *event);
  void (*despawn)(void *pawn);
} rt_mover;

/* Writing JSON. Names that end in an underscore are the SDK's own. */

static inline void *rt_grow_(void *old, size_t size) {
  void *memory = realloc(old, size ? size : 1);
  if (!memory) abort();
  return memory;
}

static inline void *rt_zeros_(size_t size) { return memset(rt_grow_(NULL, size), 0, size); }

static inline void rt_append_(rt_text *t, const char *bytes, size_t size) {
  if (t->size + size >= t->room) {
    t->room = 2 * (t->size + size) + 64;
    t->bytes = (char *)rt_grow_(t->bytes, t->room);
  }
  memcpy(t->bytes + t->size, bytes, size);
  t->size += size;
  t->bytes[t->size] = 0;
}

static inline void rt_write_string_(rt_text *t, const char *text) {
  char escaped[8];
  rt_append_(t, "\"", 1);
  for (; text && *text; text++) {
    if ((unsigned char)*text >= 32 && *text != '"' && *text != '\\') rt_append_(t, text, 1);
    else rt_append_(t, escaped, (size_t)snprintf(escaped, sizeof escaped, "\\u%04x", (unsigned char)*text));
  }
  rt_append_(t, "\"", 1);
}

static inline void rt_write_number_(rt_text *t, double x) {
  char digits[40];
  snprintf(digits, sizeof digits, "%.17g", x);
  char *point = strchr(digits, *localeconv()->decimal_point);
  if (point) *point = '.';
  rt_append_(t, digits, strlen(digits));
}

/* Appends JSON by a format, in which ' is a double quote, and ; a comma unless it would start a list or an object.
 * %s is a string, %n a double, %b a bool, %v the address of an rt_vec, and %j text that is JSON already. */
static inline void rt_write_(rt_text *t, const char *format, ...) {
  va_list values;
  va_start(values, format);
  for (const char *f = format; *f; f++) {
    if (*f == ';') {
      if (t->size && !strchr("[{", t->bytes[t->size - 1])) rt_append_(t, ",", 1);
    } else if (*f != '%') {
      rt_append_(t, *f == '\'' ? "\"" : f, 1);
    } else if (*++f == 's') {
      rt_write_string_(t, va_arg(values, const char *));
    } else if (*f == 'n') {
      rt_write_number_(t, va_arg(values, double));
    } else if (*f == 'v') {
      const rt_vec *v = va_arg(values, const rt_vec *);
      rt_write_(t, "[%n,%n,%n]", v->x, v->y, v->z);
    } else {
      const char *json = *f == 'j' ? va_arg(values, const char *) : va_arg(values, int) ? "true" : "false";
      rt_append_(t, json, strlen(json));
    }
  }
  va_end(values);
}

static inline void rt_write_values_(rt_text *t, const char *key, const rt_value *values, int count) {
  rt_write_(t, ";%s:{", key);
  for (int i = 0; i < count && values[i].name; i++) rt_write_(t, ";%s:%n", values[i].name, values[i].value);
  rt_write_(t, "}");
}

/* What a step, a save and a restore call. */

static inline double rt_find_(const rt_value *values, int count, const char *name) {
  for (int i = 0; i < count; i++) {
    if (!strcmp(values[i].name, name)) return values[i].value;
  }
  fprintf(stderr, "retick: there is no setting or input \"%s\"\n", name);
  abort();
}

/* These end the program if there is nothing of that name. */
static inline double rt_setting_of(const rt_level *l, const char *name) { return rt_find_(l->settings, l->setting_count, name); }
static inline double rt_input_of(const rt_move *m, const char *name) { return rt_find_(m->inputs, m->input_count, name); }

/* Notes a corner of a path that isn't straight. */
static inline void rt_via(rt_move *move, rt_vec corner) { rt_write_(&move->via_, ";%v", &corner); }

/* Notes what happened, such as "begin-touch" with a trigger's name. */
static inline void rt_notice(rt_move *move, const char *kind, const char *other) {
  rt_write_(&move->notices_, ";{'kind':%s,'other':%s}", kind, other);
}

/* Adds a line to what explain shows of this move. */
static inline void rt_trace(rt_move *move, const char *step, const char *text) {
  if (move->tracing) rt_write_(&move->trace_, ";{'step':%s,'text':%s}", step, text);
}

/* Returns how far along its path a box has got at a match time. It has also turned by spin * time about its centre. */
static inline rt_vec rt_box_offset(const rt_box *box, double time) {
  const rt_vec none = {0, 0, 0};
  if (box->path_count == 0) return none;
  const rt_waypoint *last = box->path + box->path_count - 1, *next = box->path;
  if (last->time <= 0) return last->offset;
  time -= last->time * (double)(long long)(time / last->time);
  while (next < last && next->time <= time) next++;
  if (next == box->path) return next->offset;
  const double share = (time - next[-1].time) / (next->time - next[-1].time);
  const rt_vec a = next[-1].offset, b = next->offset;
  const rt_vec between = {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share};
  return between;
}

/* Give fields one by one: the padding in a struct holds bytes that differ from run to run. */
static inline void rt_put(rt_state *state, const void *field, size_t size) {
  for (const unsigned char *b = (const unsigned char *)field; size--; b++) {
    const char pair[2] = {"0123456789abcdef"[*b >> 4], "0123456789abcdef"[*b & 15]};
    rt_append_(&state->hex_, pair, 2);
  }
}

static inline unsigned char rt_hex_byte_(const char *digits) {
  const char pair[3] = {digits[0], digits[1], 0};
  return (unsigned char)strtoul(pair, NULL, 16);
}

static inline void rt_get(rt_state *state, void *field, size_t size) {
  state->cut_short_ = state->cut_short_ || strlen(state->unread_) < 2 * size;
  for (unsigned char *b = (unsigned char *)field; size-- && !state->cut_short_; state->unread_ += 2) {
    *b++ = rt_hex_byte_(state->unread_);
  }
}

/* The messages that a server and a move log share. */

static const char *const rt_box_kinds_[] = {"solid", "water", "trigger", NULL};
static const char *const rt_event_kinds_[] = {"teleport", "impulse", "weapon_penalty", "fly", "buff", NULL};

/* Writes the words whose bit is set in mask, or all of them if that is -1. */
static inline void rt_write_words_(rt_text *t, const char *key, const char *const *words, int mask) {
  rt_write_(t, ";%s:[", key);
  for (int i = 0; words && words[i]; i++) {
    if (mask == -1 || (mask >> i & 1)) rt_write_(t, ";%s", words[i]);
  }
  rt_write_(t, "]");
}

static inline void rt_write_settings_(rt_text *t, const char *key, const rt_setting *s, int count) {
  rt_write_(t, ";%s:[", key);
  for (; count--; s++) {
    rt_write_(t, ";{'name':%s,'doc':%s,'whole':%b,", s->name, s->doc, s->kind == RT_WHOLE);
    if (s->kind == RT_SWITCH) rt_write_(t, "'default':%b}", s->initial != 0);
    else rt_write_(t, "'default':%n,'min':%n,'max':%n}", s->initial, s->min, s->max);
  }
  rt_write_(t, "]");
}

static inline void rt_write_hello_(rt_text *t, const rt_mover *m) {
  const char *const features[] = {"triangles", "moving_boxes", "water", "triggers", "no_step_boxes", "solid_pawns", NULL};
  const rt_value limits[] = {
      {"radius", m->radius}, {"height", m->height}, {"crouch_height", m->crouch_height}, {"max_speed", m->max_speed},
      {"fly_speed", m->fly_speed}, {"swim_speed", m->swim_speed}, {"jump_speed", m->jump_speed}, {"gravity", m->gravity},
      {"terminal_speed", m->terminal_speed}, {"max_slope", m->max_slope}, {"max_step", m->max_step},
      {"floor_gap", m->floor_gap}, {"skin", m->skin}, {"tick_hz", m->tick_hz}, {"grid", m->grid}, {"extent", m->extent}};
  rt_write_(t, ";'protocol':1,'echo':true,'name':%s,'version':%s,'save':%b", m->name, m->version, m->save && m->restore);
  rt_write_(t, ",'space':{'unit':%n,'up':%s,'handed':%s}", m->unit, m->y_up ? "y" : "z", m->left_handed ? "left" : "right");
  rt_write_(t, ",'shape':%s,'one_sided':%b,'limits':{", m->box_shaped ? "box" : "capsule", m->one_sided);
  for (const rt_value *limit = limits; limit < limits + sizeof limits / sizeof *limits; limit++) {
    bool is_setting = false;
    for (int i = 0; i < m->setting_count; i++) is_setting = is_setting || !strcmp(m->settings[i].name, limit->name);
    if (limit->value != 0) rt_write_(t, ";%s:%n", limit->name, limit->value);
    else if (is_setting) rt_write_(t, ";%s:%s", limit->name, limit->name);
  }
  rt_write_(t, "}");
  rt_write_words_(t, "accepts", features, m->accepts);
  rt_write_words_(t, "events", rt_event_kinds_, m->events);
  rt_write_words_(t, "modes", m->modes, -1);
  rt_write_words_(t, "notices", m->notices, -1);
  rt_write_settings_(t, "settings", m->settings, m->setting_count);
  rt_write_settings_(t, "inputs", m->inputs, m->input_count);
}

/* Moves the items that a step has added into its pose. */
static inline void rt_write_added_(rt_text *t, const char *key, rt_text *items) {
  if (items->size) rt_write_(t, ",%s:[%j]", key, items->bytes);
  free(items->bytes);
  memset(items, 0, sizeof *items);
}

/* Runs a move, if there is one, and writes the pose after it. */
static inline void rt_write_pose_(rt_text *t, const char *before, const rt_mover *m, void *pawn, rt_move *move) {
  rt_pose p;
  memset(&p, 0, sizeof p);
  if (move) m->step(pawn, move);
  m->pose(pawn, &p);
  rt_write_(t, before);
  rt_write_(t, "{'pos':%v,'vel':%v", &p.pos, &p.vel);
  if (p.mode) rt_write_(t, ",'mode':%s", p.mode);
  if (p.base) rt_write_(t, ",'base':%s", p.base);
  if (p.height != 0) rt_write_(t, ",'height':%n", p.height);
  if (p.cap != 0) rt_write_(t, ",'cap':%n", p.cap);
  if (p.has_yaw) rt_write_(t, ",'yaw':%n", p.yaw);
  if (p.extra[0].name) rt_write_values_(t, "extra", p.extra, RT_MAX_EXTRA);
  if (move) {
    rt_write_added_(t, "via", &move->via_);
    rt_write_added_(t, "notices", &move->notices_);
    rt_write_added_(t, "trace", &move->trace_);
  }
  rt_write_(t, "}");
}

/* Returns the state as text to free. */
static inline char *rt_state_of_(const rt_mover *m, const void *pawn) {
  rt_state state = {{NULL, 0, 0}, "", false};
  rt_append_(&state.hex_, "", 0);
  m->save(pawn, &state);
  return state.hex_.bytes;
}

/* A list that owns its names and values. */
typedef struct rt_entry_ { char *name; void *value; struct rt_entry_ *next; } rt_entry_;

/* Returns the link to an entry. One that is missing is added, with no value. */
static inline rt_entry_ **rt_lookup_(rt_entry_ **link, const char *name) {
  while (*link && strcmp((*link)->name, name)) link = &(*link)->next;
  if (!*link) {
    *link = (rt_entry_ *)rt_zeros_(sizeof **link);
    (*link)->name = (char *)memcpy(rt_zeros_(strlen(name) + 1), name, strlen(name));
  }
  return link;
}

static inline void rt_remove_(rt_entry_ **link) {
  rt_entry_ *entry = *link;
  *link = entry->next;
  free(entry->name);
  free(entry->value);
  free(entry);
}

/* Move logs. */

typedef struct { const rt_mover *mover_; FILE *file_; rt_text lines_; rt_entry_ *states_; int unsaved_; } rt_log;

static inline void rt_log_flush_(rt_log *log) {
  if (log->file_ && fwrite(log->lines_.bytes, 1, log->lines_.size, log->file_)) fflush(log->file_);
  log->lines_.size = 0;
}

/* Starts the file X.moves.jsonl. The level is what your world holds, and the mover must have a save. If the file can't be
 * made this returns false, and rt_log_step only steps. */
static inline bool rt_log_open(rt_log *log, const char *path, const rt_mover *mover, const rt_level *level) {
  rt_text *t = &log->lines_;
  memset(log, 0, sizeof *log);
  log->mover_ = mover;
  log->file_ = fopen(path, "wb");
  rt_write_(t, "{'move_log':1,'hello':{");
  rt_write_hello_(t, mover);
  rt_write_(t, "}}\n{'level':{");
  rt_write_values_(t, "settings", level->settings, level->setting_count);
  rt_write_(t, ",'triangles':[");
  for (int i = 0; i < 3 * level->triangle_count; i++) {
    rt_write_(t, ";%n,%n,%n", level->corners[i].x, level->corners[i].y, level->corners[i].z);
  }
  rt_write_(t, "],'boxes':[");
  for (int i = 0; i < level->box_count; i++) {
    const rt_box *b = &level->boxes[i];
    rt_write_(t, ";{'name':%s,'kind':%s,'min':%v,'max':%v", b->name, rt_box_kinds_[b->kind], &b->min, &b->max);
    rt_write_(t, ",'step_up':%b,'spin':%n,'path':[", !b->no_step_up, b->spin);
    for (int j = 0; j < b->path_count; j++) rt_write_(t, ";{'time':%n,'offset':%v}", b->path[j].time, &b->path[j].offset);
    rt_write_(t, "]}");
  }
  rt_write_(t, "]}}\n");
  rt_log_flush_(log);
  return log->file_ != NULL;
}

static inline void rt_write_move_(rt_text *t, const char *name, const rt_move *m) {
  rt_write_(t, "{'move':{'pawn':%s,'dt':%n,'time':%n,'wish':%v", name, m->dt, m->time, &m->wish);
  rt_write_(t, ",'forward':%n,'right':%n,'yaw':%n,'pitch':%n", m->forward, m->right, m->yaw, m->pitch);
  rt_write_(t, ",'jump':%b,'crouch':%b,'walk':%b", m->jump, m->crouch, m->walk);
  rt_write_values_(t, "inputs", m->inputs, m->input_count);
  rt_write_(t, ",'others':[");
  for (int i = 0; i < m->other_count; i++) {
    rt_write_(t, ";{'pawn':%s,'pos':%v,'height':%n}", m->others[i].pawn, &m->others[i].pos, m->others[i].height);
  }
  rt_write_(t, "]}");
}

/* Call this in place of your step, with a move that started as all zeros. If the game has changed the pawn since its
 * last move, that is recorded too. */
static inline void rt_log_step(rt_log *log, const char *name, void *pawn, rt_move *move) {
  rt_text *t = &log->lines_;
  int pawns = 0;
  for (rt_entry_ *e = log->states_; e; e = e->next) pawns++;
  if (++log->unsaved_ > 120 * pawns) {
    for (rt_entry_ *e = log->states_; e; e = e->next) rt_write_(t, "{'save':%s,'state':%s}\n", e->name, (char *)e->value);
    log->unsaved_ = 0;
  }
  rt_entry_ *last = *rt_lookup_(&log->states_, name);
  char *before = rt_state_of_(log->mover_, pawn);
  if (!last->value || strcmp(before, (char *)last->value)) {
    rt_write_(t, "{'set':%s,'state':%s", name, before);
    rt_write_pose_(t, ",'pose':", log->mover_, pawn, NULL);
    rt_write_(t, "}\n");
  }
  rt_write_move_(t, name, move);
  rt_write_pose_(t, ",'pose':", log->mover_, pawn, move);
  rt_write_(t, "}\n");
  rt_log_flush_(log);
  free(before);
  free(last->value);
  last->value = rt_state_of_(log->mover_, pawn);
}

/* Notes that a pawn is gone. */
static inline void rt_log_leave(rt_log *log, const char *name) {
  rt_entry_ **link = rt_lookup_(&log->states_, name);
  if ((*link)->value) rt_write_(&log->lines_, "{'leave':%s}\n", name);
  rt_log_flush_(log);
  rt_remove_(link);
}

/* Returns whether the whole log was written. */
static inline bool rt_log_close(rt_log *log) {
  bool whole = log->file_ && !ferror(log->file_);
  if (log->file_ && fclose(log->file_)) whole = false;
  while (log->states_) rt_remove_(&log->states_);
  free(log->lines_.bytes);
  memset(log, 0, sizeof *log);
  return whole;
}

/* Reading retick's JSON, which has no white space. A value is a pointer into the line, or NULL if it is missing. */

/* Returns the end of a value or a key. */
static inline const char *rt_end_(const char *p) {
  bool quoted = false;
  for (int depth = 0; *p && (quoted || depth || (*p != ',' && *p != ':' && *p != ']' && *p != '}')); p++) {
    if (*p == '\\' && p[1]) p++;
    else if (*p == '"') quoted = !quoted;
    else if (!quoted) depth += (*p == '[' || *p == '{') - (*p == ']' || *p == '}');
  }
  return p;
}

/* These go through the items of a list, or the keys of an object. */
static inline const char *rt_first_(const char *p) { return p && p[1] != ']' && p[1] != '}' ? p + 1 : NULL; }
static inline const char *rt_next_(const char *p) {
  p = rt_end_(p);
  if (*p == ':') p = rt_end_(p + 1);
  return *p == ',' ? p + 1 : NULL;
}
#define RT_EACH_(p, list) for (const char *p = rt_first_(list); p; p = rt_next_(p))

static inline bool rt_is_(const char *p, const char *word) {
  return p && *p == '"' && !strncmp(p + 1, word, strlen(word)) && p[strlen(word) + 1] == '"';
}

static inline const char *rt_member_(const char *object, const char *key) {
  RT_EACH_(p, object) {
    if (rt_is_(p, key)) return p + strlen(key) + 3;
  }
  return NULL;
}

/* Reads true as 1, and false or nothing as 0. */
static inline double rt_number_(const char *p) {
  char digits[48] = "";
  const size_t size = p ? strspn(p, "0123456789+-.eE") : 0;
  if (size == 0 || size >= sizeof digits) return p && *p == 't';
  for (size_t i = 0; i < size; i++) digits[i] = p[i] == '.' ? *localeconv()->decimal_point : p[i];
  return strtod(digits, NULL);
}

static inline double rt_number_at_(const char *object, const char *key) { return rt_number_(rt_member_(object, key)); }

/* Reads the next three items of a list. */
static inline rt_vec rt_next_vec_(const char **p) {
  double n[3] = {0, 0, 0};
  for (int i = 0; i < 3 && *p; i++, *p = rt_next_(*p)) n[i] = rt_number_(*p);
  const rt_vec v = {n[0], n[1], n[2]};
  return v;
}

static inline rt_vec rt_vec_at_(const char *object, const char *key) {
  const char *p = rt_first_(rt_member_(object, key));
  return rt_next_vec_(&p);
}

/* Returns zeroed memory that lasts until the list kept is emptied. */
static inline void *rt_keep_(rt_entry_ **kept, size_t size) {
  rt_entry_ *entry = (rt_entry_ *)rt_zeros_(sizeof *entry);
  entry->next = *kept;
  *kept = entry;
  return entry->value = rt_zeros_(size);
}

/* Counts the items of a list, and returns room for them. */
static inline void *rt_room_for_(rt_entry_ **kept, const char *list, size_t size, int *count) {
  *count = 0;
  RT_EACH_(p, list) ++*count;
  return rt_keep_(kept, (size_t)*count * size);
}

/* Names are printable, so the only escapes are of a quote, a backslash, and <, > and &. */
static inline const char *rt_string_(rt_entry_ **kept, const char *p) {
  if (!p || *p != '"') return "";
  char *text = (char *)rt_keep_(kept, (size_t)(rt_end_(p) - p)), *out = text;
  for (p++; *p && *p != '"'; p++) {
    if (*p == '\\' && *++p == 'u') {
      *out++ = (char)rt_hex_byte_(p + 3);
      p += 4;
    } else {
      *out++ = *p;
    }
  }
  return text;
}

static inline rt_value *rt_read_values_(rt_entry_ **kept, const char *object, int *count) {
  rt_value *values = (rt_value *)rt_room_for_(kept, object, sizeof *values, count), *v = values;
  RT_EACH_(p, object) {
    v->name = rt_string_(kept, p);
    v++->value = rt_number_(rt_end_(p) + 1);
  }
  return values;
}

static inline void rt_read_box_(rt_entry_ **kept, const char *object, rt_box *b) {
  const char *kind = rt_member_(object, "kind"), *path = rt_member_(object, "path");
  b->name = rt_string_(kept, rt_member_(object, "name"));
  b->min = rt_vec_at_(object, "min");
  b->max = rt_vec_at_(object, "max");
  b->kind = rt_is_(kind, "water") ? RT_WATER : rt_is_(kind, "trigger") ? RT_TRIGGER : RT_SOLID;
  b->no_step_up = rt_number_at_(object, "step_up") == 0;
  b->spin = rt_number_at_(object, "spin");
  rt_waypoint *w = b->path = (rt_waypoint *)rt_room_for_(kept, path, sizeof *w, &b->path_count);
  RT_EACH_(p, path) {
    w->time = rt_number_at_(p, "time");
    w++->offset = rt_vec_at_(p, "offset");
  }
}

static inline void rt_read_level_(rt_entry_ **kept, const char *request, rt_level *l) {
  const char *triangles = rt_member_(request, "triangles"), *boxes = rt_member_(request, "boxes");
  l->settings = rt_read_values_(kept, rt_member_(request, "settings"), &l->setting_count);
  rt_vec *corner = l->corners = (rt_vec *)rt_room_for_(kept, triangles, sizeof(double), &l->triangle_count);
  l->triangle_count /= 9;
  for (const char *p = rt_first_(triangles); p;) *corner++ = rt_next_vec_(&p);
  rt_box *box = l->boxes = (rt_box *)rt_room_for_(kept, boxes, sizeof *box, &l->box_count);
  RT_EACH_(p, boxes) rt_read_box_(kept, p, box++);
}

static inline void rt_read_move_(rt_entry_ **kept, const char *object, rt_move *m) {
  RT_EACH_(p, object) {
    const char *value = rt_end_(p) + 1;
    if (rt_is_(p, "dt")) m->dt = rt_number_(value);
    else if (rt_is_(p, "time")) m->time = rt_number_(value);
    else if (rt_is_(p, "wish")) m->wish = rt_vec_at_(object, "wish");
    else if (rt_is_(p, "forward")) m->forward = rt_number_(value);
    else if (rt_is_(p, "right")) m->right = rt_number_(value);
    else if (rt_is_(p, "yaw")) m->yaw = rt_number_(value);
    else if (rt_is_(p, "pitch")) m->pitch = rt_number_(value);
    else if (rt_is_(p, "jump")) m->jump = *value == 't';
    else if (rt_is_(p, "crouch")) m->crouch = *value == 't';
    else if (rt_is_(p, "walk")) m->walk = *value == 't';
    else if (rt_is_(p, "inputs")) m->inputs = rt_read_values_(kept, value, &m->input_count);
    else if (rt_is_(p, "others")) {
      rt_other *other = m->others = (rt_other *)rt_room_for_(kept, value, sizeof *other, &m->other_count);
      RT_EACH_(q, value) {
        other->pawn = rt_string_(kept, rt_member_(q, "pawn"));
        other->pos = rt_vec_at_(q, "pos");
        other++->height = rt_number_at_(q, "height");
      }
    }
  }
}

static inline rt_event rt_read_event_(const char *request) {
  const char *kind = rt_member_(request, "kind"), *buff = rt_member_(request, "buff");
  rt_event e = {0, rt_vec_at_(request, rt_is_(kind, "teleport") ? "at" : "velocity"), rt_number_at_(request, "value"),
                rt_number_at_(buff, "acceleration"), rt_number_at_(buff, "speed"), rt_number_at_(buff, "seconds")};
  for (int i = 0; rt_event_kinds_[i]; i++) {
    if (rt_is_(kind, rt_event_kinds_[i])) e.kind = 1 << i;
  }
  return e;
}

/* Serving. */

typedef struct {
  const rt_mover *mover;
  rt_level level;
  rt_entry_ *pawns, *of_level, *of_request;
  rt_text request, reply;
} rt_server_;

static inline void rt_despawn_(rt_server_ *s, rt_entry_ **link) {
  if ((*link)->value && s->mover->despawn) s->mover->despawn((*link)->value);
  rt_remove_(link);
}

static inline rt_entry_ **rt_pawn_of_(rt_server_ *s, const char *object) {
  return rt_lookup_(&s->pawns, rt_string_(&s->of_request, rt_member_(object, "pawn")));
}

static inline void rt_answer_step_(rt_server_ *s, const char *request) {
  const bool tracing = rt_member_(request, "trace") != NULL;
  rt_write_(&s->reply, ",'poses':[");
  RT_EACH_(p, rt_member_(request, "moves")) {
    rt_move move;
    memset(&move, 0, sizeof move);
    move.tracing = tracing;
    rt_read_move_(&s->of_request, p, &move);
    rt_write_pose_(&s->reply, ";", s->mover, (*rt_pawn_of_(s, p))->value, &move);
  }
  rt_write_(&s->reply, "]");
}

/* Both of these return what is wrong, or NULL. */
static inline const char *rt_answer_pawn_(rt_server_ *s, const char *request, const char *op) {
  const rt_mover *m = s->mover;
  if (rt_is_(op, "spawn")) rt_despawn_(s, rt_pawn_of_(s, request));
  rt_entry_ *pawn = *rt_pawn_of_(s, request);
  if (rt_is_(op, "spawn")) {
    pawn->value = rt_zeros_(m->pawn_size);
    m->spawn(pawn->value, &s->level, rt_vec_at_(request, "at"));
  } else if (rt_is_(op, "save")) {
    char *state = rt_state_of_(m, pawn->value);
    rt_write_(&s->reply, ",'state':%s", state);
    free(state);
    return NULL;
  } else if (rt_is_(op, "restore")) {
    rt_state state = {{NULL, 0, 0}, rt_string_(&s->of_request, rt_member_(request, "state")), false};
    m->restore(pawn->value, &state);
    if (state.cut_short_ || *state.unread_) return "restore must get as many bytes as save put";
  } else if (rt_is_(op, "event") && m->apply) {
    const rt_event event = rt_read_event_(request);
    m->apply(pawn->value, &event);
  } else {
    return rt_is_(op, "event") ? "the mover lists events, and has no apply" : "this SDK doesn't know that request";
  }
  rt_write_pose_(&s->reply, ",'pose':", m, pawn->value, NULL);
  return NULL;
}

static inline const char *rt_answer_(rt_server_ *s, const char *request) {
  const rt_mover *m = s->mover;
  const char *op = rt_member_(request, "op");
  if (!m->pawn_size || !m->spawn || !m->step || !m->pose) return "an rt_mover needs pawn_size, spawn, step and pose";
  if (rt_is_(op, "step")) {
    rt_answer_step_(s, request);
  } else if (rt_is_(op, "hello")) {
    rt_write_hello_(&s->reply, m);
  } else if (rt_is_(op, "reset")) {
    while (s->pawns) rt_despawn_(s, &s->pawns);
  } else if (rt_is_(op, "level")) {
    while (s->of_level) rt_remove_(&s->of_level);
    rt_read_level_(&s->of_level, request, &s->level);
    if (m->load) m->load(&s->level);
  } else if (rt_is_(op, "echo")) {
    rt_write_(&s->reply, ",'numbers':[");
    RT_EACH_(p, rt_member_(request, "numbers")) rt_write_(&s->reply, ";%n", rt_number_(p));
    rt_write_(&s->reply, "]");
  } else {
    return rt_answer_pawn_(s, request, op);
  }
  return NULL;
}

/* Takes the next piece of input. Once a request is whole, it returns true with the reply. Only one is sent at a time. */
static inline bool rt_feed_(rt_server_ *s, const char *bytes, size_t size) {
  rt_append_(&s->request, bytes, size);
  if (size == 0 || bytes[size - 1] != '\n') return false;
  s->request.size = s->reply.size = 0;
  rt_write_(&s->reply, "{'reply':%n", rt_number_at_(s->request.bytes, "id"));
  const char *error = rt_answer_(s, s->request.bytes);
  rt_write_(&s->reply, error ? ",'error':%s}\n" : "}\n", error);
  while (s->of_request) rt_remove_(&s->of_request);
  return true;
}

static inline rt_server_ *rt_start_(const rt_mover *mover) {
  rt_server_ *s = (rt_server_ *)rt_zeros_(sizeof *s);
  s->mover = mover;
  return s;
}

static inline void rt_finish_(rt_server_ *s) {
  while (s->pawns) rt_despawn_(s, &s->pawns);
  while (s->of_level) rt_remove_(&s->of_level);
  free(s->request.bytes);
  free(s->reply.bytes);
  free(s);
}

#ifdef RETICK_TCP
#ifdef _WIN32
#include <winsock2.h> /* link with ws2_32 */
typedef SOCKET rt_socket_;
typedef int rt_length_;
#define rt_hang_up_ closesocket
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>
typedef int rt_socket_;
typedef size_t rt_length_;
#define rt_hang_up_ close
#endif

static inline bool rt_send_(rt_socket_ to, const char *text) {
  int flags = 0;
#ifdef MSG_NOSIGNAL
  flags = MSG_NOSIGNAL; /* an editor must outlive retick */
#endif
  while (*text) {
    const long sent = (long)send(to, text, (rt_length_)strlen(text), flags);
    if (sent <= 0) return false;
    text += sent;
  }
  return true;
}

/* An invitation is "127.0.0.1:PORT TOKEN". */
static inline int rt_serve_socket_(const rt_mover *mover, const char *invitation) {
  struct sockaddr_in address;
  unsigned short port;
  char token[64], piece[4096];
  const int on = 1;
  if (sscanf(invitation, "127.0.0.1:%hu %63s", &port, token) != 2) return 1;
#ifdef _WIN32
  WSADATA sockets;
  if (WSAStartup(MAKEWORD(2, 2), &sockets)) return 1;
#endif
  memset(&address, 0, sizeof address);
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const rt_socket_ peer = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
  bool sound = !connect(peer, (struct sockaddr *)&address, sizeof address) && rt_send_(peer, token) && rt_send_(peer, "\n");
  rt_server_ *s = rt_start_(mover);
  for (long size; sound && (size = (long)recv(peer, piece, sizeof piece, 0)) > 0;) {
    if (rt_feed_(s, piece, (size_t)size)) sound = rt_send_(peer, s->reply.bytes);
  }
  rt_finish_(s);
  rt_hang_up_(peer);
  return !sound;
}

/* Is rt_serve for a program that retick did not start. The file is that of --mover attach:FILE. */
static inline int rt_attach(const rt_mover *mover, const char *file) {
  char invitation[128] = "";
  FILE *in = fopen(file, "r");
  const bool found = in && fgets(invitation, sizeof invitation, in);
  if (in) fclose(in);
  return found ? rt_serve_socket_(mover, invitation) : 1;
}
#endif

/* Answers retick until it has finished, and returns an exit status. */
static inline int rt_serve(const rt_mover *mover) {
  const char *invitation = getenv("RETICK_CONNECT");
  char piece[4096];
  if (invitation) {
#ifdef RETICK_TCP
    return rt_serve_socket_(mover, invitation);
#else
    fputs("retick: for tcp:, define RETICK_TCP before including retick.h\n", stderr);
    return 1;
#endif
  }
  rt_server_ *s = rt_start_(mover);
  while (fgets(piece, sizeof piece, stdin)) {
    if (rt_feed_(s, piece, strlen(piece)) && fputs(s->reply.bytes, stdout) >= 0) fflush(stdout);
  }
  rt_finish_(s);
  return 0;
}

#endif
