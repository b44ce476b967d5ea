// Bullet's btKinematicCharacterController as a mover. ci.sh builds it: retick --mover build/bullet

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletCollisionCommon.h>

#include <iostream>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace {

using nlohmann::json;

const btVector3 up(0, 1, 0);

btVector3 vectorAt(const json& numbers, size_t i = 0) { return {numbers[i], numbers[i + 1], numbers[i + 2]}; }
json listOf(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

json hello() {
  json reply = json::parse(R"({
    "protocol": 1, "name": "bullet", "space": {"unit": 100, "up": "y"},
    "accepts": ["triangles"], "events": ["teleport"], "save": true,
    "limits": {
      "radius": "radius", "height": "height", "max_speed": "max_speed", "jump_speed": "jump_speed", "gravity": "gravity",
      "max_step": "max_step", "max_slope": "max_slope", "terminal_speed": 55, "floor_gap": 0.02
    },
    "settings": [
      {"name": "max_speed", "default": 6, "min": 0.1, "max": 100, "doc": "speed at full input, in m/s"},
      {"name": "jump_speed", "default": 5, "min": 1, "max": 20, "doc": "upward speed at the start of a jump, in m/s"},
      {"name": "gravity", "default": 9.81, "min": 1, "max": 50, "doc": "in m/s²"},
      {"name": "max_step", "default": 0.3, "min": 0.05, "max": 0.6, "doc": "the highest step, in metres"},
      {"name": "max_slope", "default": 45, "min": 10, "max": 80, "doc": "the steepest floor, in degrees"},
      {"name": "radius", "default": 0.35, "min": 0.1, "max": 0.6, "doc": "of the capsule, in metres"},
      {"name": "height", "default": 1.8, "min": 1.3, "max": 3, "doc": "of the whole capsule, in metres"},
      {"name": "max_penetration", "default": 0.2, "min": 0, "max": 0.2, "doc": "the overlap that Bullet leaves alone, in metres"},
      {"name": "sweep_penetration", "default": 0.04, "min": 0, "max": 0.04, "doc": "how deep a sweep may end, in metres"}
    ]})");
  reply["version"] = std::to_string(btGetVersion() / 100) + "." + std::to_string(btGetVersion() % 100);
  return reply;
}

// Level is the still geometry. Its members are in the order in which they need each other.
class Level {
 public:
  explicit Level(const json& request) : settings(request["settings"]) {
    broadphase_.getOverlappingPairCache()->setInternalGhostPairCallback(&ghostPairs_);
    world.getDispatchInfo().m_allowedCcdPenetration = settings.at("sweep_penetration");
    const json& numbers = request["triangles"];
    for (size_t i = 0; i < numbers.size(); i += 9) {
      mesh_.addTriangle(vectorAt(numbers, i), vectorAt(numbers, i + 3), vectorAt(numbers, i + 6));
    }
    if (!numbers.empty()) add(std::make_unique<btBvhTriangleMeshShape>(&mesh_, true), {0, 0, 0});
    for (const json& box : request["boxes"]) {
      const btVector3 min = vectorAt(box["min"]), max = vectorAt(box["max"]);
      auto shape = std::make_unique<btBoxShape>((max - min) / 2);
      shape->setMargin(0);  // a margin would round the edges
      add(std::move(shape), (min + max) / 2);
    }
  }

 private:
  void add(std::unique_ptr<btCollisionShape> shape, const btVector3& centre) {
    auto& object = objects_.emplace_back(std::make_unique<btCollisionObject>());
    object->setCollisionShape(shapes_.emplace_back(std::move(shape)).get());
    object->getWorldTransform().setOrigin(centre);
    world.addCollisionObject(object.get(), btBroadphaseProxy::StaticFilter, btBroadphaseProxy::CharacterFilter);
  }

  btTriangleMesh mesh_;
  std::vector<std::unique_ptr<btCollisionShape>> shapes_;
  std::vector<std::unique_ptr<btCollisionObject>> objects_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btGhostPairCallback ghostPairs_;
  btDbvtBroadphase broadphase_;

 public:
  const std::map<std::string, btScalar> settings;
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
      : Body(level.settings.at("radius"), level.settings.at("height")),
        btKinematicCharacterController(&ghost, &capsule, level.settings.at("max_step"), up),
        level_(level) {
    setGravity(-up * level.settings.at("gravity"));  // the default is three times the Earth's
    setJumpSpeed(level.settings.at("jump_speed"));
    setMaxSlope(btRadians(level.settings.at("max_slope")));
    setMaxPenetrationDepth(level.settings.at("max_penetration"));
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
  void step(const json& move) {
    const btScalar dt = move["dt"];
    walking_ = vectorAt(move["wish"]) * level_.settings.at("max_speed");
    setWalkDirection(walking_ * dt);
    if (grounded_ && move["jump"]) jump(up * level_.settings.at("jump_speed"));
    level_.world.addCollisionObject(&ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::StaticFilter);
    updateAction(&level_.world, dt);
    level_.world.removeCollisionObject(&ghost);
    grounded_ = onGround();
  }

  json pose() const {
    return {{"pos", listOf(ghost.getWorldTransform().getOrigin() - feetToCentre)},
            {"vel", listOf(walking_ + up * m_verticalVelocity)},
            {"mode", grounded_ ? "walking" : "falling"}};
  }

  json save() const {
    return {{"centre", listOf(ghost.getWorldTransform().getOrigin())},
            {"walking", listOf(walking_)},
            {"grounded", grounded_},
            {"vertical_velocity", m_verticalVelocity},
            {"vertical_offset", m_verticalOffset},
            {"step_offset", m_currentStepOffset},
            {"was_jumping", m_wasJumping},
            {"jump_axis", listOf(m_jumpAxis)},
            {"full_drop", full_drop}};
  }

  void restore(const json& state) {
    warp(vectorAt(state.at("centre")));
    walking_ = vectorAt(state.at("walking"));
    grounded_ = state.at("grounded");
    m_verticalVelocity = state.at("vertical_velocity");
    m_verticalOffset = state.at("vertical_offset");
    m_currentStepOffset = state.at("step_offset");
    m_wasJumping = state.at("was_jumping");
    m_jumpAxis = vectorAt(state.at("jump_axis"));
    full_drop = state.at("full_drop");
  }

 private:
  Level& level_;
  btVector3 walking_{0, 0, 0};
  bool grounded_ = false;
};

class Mover {
 public:
  json answer(const json& request) {
    const std::string op = request["op"];
    if (op == "hello") return hello();
    if (op == "step") return {{"poses", step(request["moves"])}};
    if (op == "level") level_ = std::make_unique<Level>(request);
    if (op == "reset") pawns_.clear();
    if (!request.contains("pawn")) return json::object();

    auto& pawn = pawns_[request["pawn"]];
    if (op == "save") return {{"state", pawn->save()}};
    if (op == "spawn") pawn = std::make_unique<Pawn>(*level_, vectorAt(request["at"]));
    if (op == "event") pawn->teleport(vectorAt(request["at"]));
    if (op == "restore") pawn->restore(request["state"]);
    return {{"pose", pawn->pose()}};
  }

 private:
  json step(const json& moves) {
    json poses = json::array();
    for (const json& move : moves) {
      Pawn& pawn = *pawns_.at(move["pawn"]);
      pawn.step(move);
      poses.push_back(pawn.pose());
    }
    return poses;
  }

  std::unique_ptr<Level> level_;
  std::map<std::string, std::unique_ptr<Pawn>> pawns_;
};

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  Mover mover;
  for (std::string line; std::getline(std::cin, line);) {
    const json request = json::parse(line);
    json reply = mover.answer(request);
    reply["reply"] = request["id"];
    std::cout << reply << std::endl;
  }
}
