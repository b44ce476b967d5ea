// Bullet's btKinematicCharacterController. Each pawn has a world of its own round the one mesh, so none meets another.
#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletCollisionCommon.h>

#include "workload.h"

struct Pawn {
  btCollisionWorld *world;
  btPairCachingGhostObject *ghost;
  btKinematicCharacterController *controller;

  Pawn(btCollisionConfiguration *configuration, btCollisionShape *mesh) {
    auto *broadphase = new btDbvtBroadphase;
    broadphase->getOverlappingPairCache()->setInternalGhostPairCallback(new btGhostPairCallback);
    world = new btCollisionWorld(new btCollisionDispatcher(configuration), broadphase, configuration);
    auto *level = new btCollisionObject;
    level->setCollisionShape(mesh);
    world->addCollisionObject(level, btBroadphaseProxy::StaticFilter);

    auto *capsule = new btCapsuleShape(kRadius, kHeight - 2 * kRadius);
    ghost = new btPairCachingGhostObject;
    ghost->setCollisionShape(capsule);
    ghost->setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
    controller = new btKinematicCharacterController(ghost, capsule, kMaxStep, btVector3(0, 1, 0));
    // The constructor turns the ghost from Z up to the axis given, but this capsule stands along Y already.
    ghost->setWorldTransform(btTransform::getIdentity());
    controller->setGravity(btVector3(0, -kGravity, 0));
    controller->setMaxSlope(std::acos(kWalkableY));
    world->addCollisionObject(ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::StaticFilter);
  }
  Point Feet() const {
    const btVector3 &p = ghost->getWorldTransform().getOrigin();
    return {p.x(), p.y() - kHeight / 2, p.z()};
  }
  bool OnGround() const { return controller->onGround(); }
  void Place(Point p) {
    controller->reset(world);
    controller->warp(btVector3(p.x, p.y + kHeight / 2, p.z));
    world->updateSingleAabb(ghost);
  }
  void Step(float vx, float vz, bool jump) {
    if (jump && controller->canJump()) controller->jump(btVector3(0, kJumpSpeed, 0));
    controller->setWalkDirection(btVector3(vx, 0, vz) * kDt);
    controller->setUseGhostSweepTest(false);
    controller->updateAction(world, kDt);
  }
};

int main(int argc, char **argv) {
  const Workload &w = Workload::Read(argc, argv);
  auto corner = [&](size_t i) {
    Point p = w.corners[i].Metres();
    return btVector3(p.x, p.y, p.z);
  };
  btTriangleMesh triangles;
  for (size_t i = 0; i < w.corners.size(); i += 3) triangles.addTriangle(corner(i), corner(i + 1), corner(i + 2));
  btBvhTriangleMeshShape mesh(&triangles, true);
  btDefaultCollisionConfiguration configuration;
  std::vector<Pawn> pawns;
  for (int i = 0; i < kPawns; i++) pawns.emplace_back(&configuration, &mesh);
  Race(w, pawns);
}
