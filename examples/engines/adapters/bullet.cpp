// Bullet's btKinematicCharacterController as a mover. ci.sh builds it: retick --mover build/bullet

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletCollisionCommon.h>

#include <memory>
#include <new>
#include <string>
#include <vector>

#include "../../../harness/sdk/c/retick.h"

namespace {

const btVector3 up(0, 1, 0);

btVector3 toBullet(rt_vec v) { return {btScalar(v.x), btScalar(v.y), btScalar(v.z)}; }
rt_vec fromBullet(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

const std::vector<rt_setting> settings = {
    {"max_speed", 6, 0.1, 100, RT_NUMBER, "speed at full input, in m/s"},
    {"jump_speed", 5, 1, 20, RT_NUMBER, "upward speed at the start of a jump, in m/s"},
    {"gravity", 9.81, 1, 50, RT_NUMBER, "in m/s²"},
    {"max_step", 0.3, 0.05, 0.6, RT_NUMBER, "the highest step, in metres"},
    {"max_slope", 45, 10, 80, RT_NUMBER, "the steepest floor, in degrees"},
    {"radius", 0.35, 0.1, 0.6, RT_NUMBER, "of the capsule, in metres"},
    {"height", 1.8, 1.3, 3, RT_NUMBER, "of the whole capsule, in metres"},
    // Bullet's default is 0.2, which leaves a pawn that deep in a wall.
    {"max_penetration", 0.001, 0, 0.2, RT_NUMBER, "the overlap that Bullet leaves alone, in metres"},
    // Bullet's default is 0.04. This is the value in its character demo.
    {"sweep_penetration", 0.0001, 0, 0.04, RT_NUMBER, "how deep a sweep may end, in metres"},
};

// Level is the still geometry. Its members are in the order in which they need each other.
class Level {
 public:
  explicit Level(const rt_level& given) : given_(given) {
    broadphase_.getOverlappingPairCache()->setInternalGhostPairCallback(&ghostPairs_);
    world.getDispatchInfo().m_allowedCcdPenetration = setting("sweep_penetration");
    for (int i = 0; i < 3 * given.triangle_count; i += 3) {
      mesh_.addTriangle(toBullet(given.corners[i]), toBullet(given.corners[i + 1]), toBullet(given.corners[i + 2]));
    }
    if (given.triangle_count > 0) add(std::make_unique<btBvhTriangleMeshShape>(&mesh_, true), {0, 0, 0});
    for (int i = 0; i < given.box_count; i++) {
      const btVector3 min = toBullet(given.boxes[i].min), max = toBullet(given.boxes[i].max);
      auto shape = std::make_unique<btBoxShape>((max - min) / 2);
      shape->setMargin(0);  // a margin would round the edges
      add(std::move(shape), (min + max) / 2);
    }
  }

  btScalar setting(const char* name) const { return btScalar(rt_setting_of(&given_, name)); }

 private:
  void add(std::unique_ptr<btCollisionShape> shape, const btVector3& centre) {
    auto& object = objects_.emplace_back(std::make_unique<btCollisionObject>());
    object->setCollisionShape(shapes_.emplace_back(std::move(shape)).get());
    object->getWorldTransform().setOrigin(centre);
    world.addCollisionObject(object.get(), btBroadphaseProxy::StaticFilter, btBroadphaseProxy::CharacterFilter);
  }

  const rt_level given_;
  btTriangleMesh mesh_;
  std::vector<std::unique_ptr<btCollisionShape>> shapes_;
  std::vector<std::unique_ptr<btCollisionObject>> objects_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btGhostPairCallback ghostPairs_;
  btDbvtBroadphase broadphase_;

 public:
  btCollisionWorld world{&dispatcher_, &broadphase_, &configuration_};
};

// Body is a base of Pawn, so that it is built before the controller that points at it.
struct Body {
  Body(btScalar radius, btScalar height) : capsule(radius, height - 2 * radius), feetToCentre(up * height / 2) {
    ghost.setCollisionShape(&capsule);
    ghost.setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
  }

  btCapsuleShape capsule;
  btPairCachingGhostObject ghost;
  btVector3 feetToCentre;
};

// Pawn derives from the controller because part of its state is protected.
class Pawn : Body, public btKinematicCharacterController {
 public:
  Pawn(Level& level, const btVector3& feet)
      : Body(level.setting("radius"), level.setting("height")),
        btKinematicCharacterController(&ghost, &capsule, level.setting("max_step"), up),
        level_(level) {
    setGravity(-up * level.setting("gravity"));  // the default is three times the Earth's
    setJumpSpeed(level.setting("jump_speed"));
    setMaxSlope(btRadians(level.setting("max_slope")));
    setMaxPenetrationDepth(level.setting("max_penetration"));
    // The default sweeps only against what the capsule's bounds already overlap, and so misses anything farther off.
    setUseGhostSweepTest(false);
    teleport(feet);
  }

  // The constructor lays a Y-up capsule on its side, and warp stands it up.
  void teleport(const btVector3& feet) {
    warp(feet + feetToCentre);
    grounded_ = false;  // onGround only asks whether the vertical speed is zero
  }

  // The ghost is in the world for one move at a time. That flushes its pairs, whose cached contacts can't be saved.
  void step(const rt_move& move) {
    const btScalar dt = btScalar(move.dt);
    walking_ = toBullet(move.wish) * level_.setting("max_speed");
    setWalkDirection(walking_ * dt);
    if (grounded_ && move.jump && !jumpHeld_) jump(up * level_.setting("jump_speed"));
    jumpHeld_ = move.jump;
    level_.world.addCollisionObject(&ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::StaticFilter);
    updateAction(&level_.world, dt);
    level_.world.removeCollisionObject(&ghost);
    grounded_ = onGround();
  }

  void pose(rt_pose& out) const {
    out.pos = fromBullet(ghost.getWorldTransform().getOrigin() - feetToCentre);
    out.vel = fromBullet(walking_ + up * m_verticalVelocity);
    out.mode = grounded_ ? "walking" : "falling";
  }

  // Visits each part of the state, to save it or to restore it. A vector's fourth number is padding.
  template <typename Visit>
  void eachField(Visit visit) {
    for (btVector3* v : {&ghost.getWorldTransform().getOrigin(), &walking_, &m_jumpAxis}) visit(v->m_floats, 3 * sizeof(btScalar));
    for (btScalar* x : {&m_verticalVelocity, &m_verticalOffset, &m_currentStepOffset}) visit(x, sizeof *x);
    for (bool* flag : {&grounded_, &jumpHeld_, &m_wasJumping, &full_drop}) visit(flag, sizeof *flag);
  }

 private:
  Level& level_;
  btVector3 walking_{0, 0, 0};
  bool grounded_ = false, jumpHeld_ = false;
};

std::unique_ptr<Level> level;

Pawn& pawnAt(const void* memory) { return *static_cast<Pawn*>(const_cast<void*>(memory)); }

}  // namespace

int main() {
  const std::string version = std::to_string(btGetVersion() / 100) + "." + std::to_string(btGetVersion() % 100);
  rt_mover m{};
  m.name = "bullet";
  m.version = version.c_str();
  m.unit = 100;
  m.y_up = true;
  m.terminal_speed = 55;
  m.floor_gap = 0.02;
  m.tick_hz = 60;  // stepSimulation runs the controller in fixed steps of this rate
  m.accepts = RT_TRIANGLES;
  m.events = RT_TELEPORT;
  m.settings = settings.data();
  m.setting_count = int(settings.size());

  m.pawn_size = sizeof(Pawn);
  m.load = [](const rt_level* given) { level = std::make_unique<Level>(*given); };
  m.spawn = [](void* pawn, const rt_level*, rt_vec at) { ::new (pawn) Pawn(*level, toBullet(at)); };
  m.despawn = [](void* pawn) { pawnAt(pawn).~Pawn(); };
  m.step = [](void* pawn, rt_move* move) { pawnAt(pawn).step(*move); };
  m.apply = [](void* pawn, const rt_event* teleport) { pawnAt(pawn).teleport(toBullet(teleport->vector)); };
  m.pose = [](const void* pawn, rt_pose* out) { pawnAt(pawn).pose(*out); };
  m.save = [](const void* pawn, rt_state* state) { pawnAt(pawn).eachField([=](void* at, size_t n) { rt_put(state, at, n); }); };
  m.restore = [](void* pawn, rt_state* state) { pawnAt(pawn).eachField([=](void* at, size_t n) { rt_get(state, at, n); }); };
  return rt_serve(&m);
}
