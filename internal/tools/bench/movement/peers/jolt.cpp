// Jolt's CharacterVirtual, with stairs and floor sticking on, and otherwise as it comes.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "workload.h"

using namespace JPH;

struct Pawn {
  Ref<CharacterVirtual> character;
  TempAllocator *scratch;

  Point Feet() const {
    RVec3 p = character->GetPosition();
    return {p.GetX(), p.GetY(), p.GetZ()};
  }
  bool OnGround() const { return character->GetGroundState() == CharacterBase::EGroundState::OnGround; }
  void Place(Point p) {
    character->SetPosition(RVec3(p.x, p.y, p.z));
    character->SetLinearVelocity(Vec3::sZero());
  }
  void Step(float vx, float vz, bool jump) {
    float vy = character->GetLinearVelocity().GetY();
    if (OnGround() && vy < 0.1f) vy = jump ? kJumpSpeed : 0;
    character->SetLinearVelocity(Vec3(vx, vy - kGravity * kDt, vz));
    CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mWalkStairsStepUp = Vec3(0, kMaxStep, 0);
    character->ExtendedUpdate(kDt, Vec3(0, -kGravity, 0), settings, {}, {}, {}, {}, *scratch);
  }
};

static Ref<Shape> LevelShape(const Workload &w) {
  auto corner = [&](size_t i) {
    Point p = w.corners[i].Metres();
    return Float3(p.x, p.y, p.z);
  };
  TriangleList triangles;
  for (size_t i = 0; i < w.corners.size(); i += 3) triangles.push_back(Triangle(corner(i), corner(i + 1), corner(i + 2)));
  return MeshShapeSettings(triangles).Create().Get();
}

int main(int argc, char **argv) {
  const Workload &w = Workload::Read(argc, argv);
  RegisterDefaultAllocator();
  Factory::sInstance = new Factory;
  RegisterTypes();

  BroadPhaseLayerInterfaceTable layers(1, 1);
  ObjectVsBroadPhaseLayerFilter anyBroadPhaseLayer;
  ObjectLayerPairFilter anyLayer;
  PhysicsSystem system;
  system.Init(16, 0, 16, 16, layers, anyBroadPhaseLayer, anyLayer);
  BodyCreationSettings level(LevelShape(w), RVec3::sZero(), Quat::sIdentity(), EMotionType::Static, 0);
  system.GetBodyInterface().CreateAndAddBody(level, EActivation::DontActivate);
  system.OptimizeBroadPhase();

  CharacterVirtualSettings settings;
  settings.mShape = new CapsuleShape(kHeight / 2 - kRadius, kRadius);
  settings.mShapeOffset = Vec3(0, kHeight / 2, 0);
  settings.mMaxSlopeAngle = std::acos(kWalkableY);
  settings.mSupportingVolume = Plane(Vec3::sAxisY(), -kRadius);
  TempAllocatorImpl scratch(16 << 20);
  std::vector<Pawn> pawns;
  for (int i = 0; i < kPawns; i++) {
    pawns.push_back({new CharacterVirtual(&settings, RVec3::sZero(), Quat::sIdentity(), &system), &scratch});
  }
  Race(w, pawns);
}
