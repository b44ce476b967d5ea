// What every peer shares: the workload file of workload.go, and the timed loop. Peers work in metres, with Y up.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

constexpr int kPawns = 64, kTicks = 3600;
constexpr float kDt = 1.0f / 60, kSpeed = 6, kJumpSpeed = 4.2f, kGravity = 9.8f;
constexpr float kRadius = 0.34f, kHeight = 1.76f, kMaxStep = 0.35f, kWalkableY = 0.71f;

struct Point {
  float x, y, z;
};

// FilePoint is in centimetres, with Z up.
struct FilePoint {
  double x, y, z;
  Point Metres() const { return {float(x / 100), float(z / 100), float(-y / 100)}; }
};

struct Workload {
  struct {
    double triangles, abyss;
    FilePoint spawns[kPawns];
    struct {
      float yaw, jump;
    } orders[kTicks][kPawns];
  } head;
  std::vector<FilePoint> corners;

  static const Workload &Read(int argc, char **argv) {
    static Workload w;
    FILE *file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
    if (file && std::fread(&w.head, sizeof w.head, 1, file) == 1) {
      w.corners.resize(3 * size_t(w.head.triangles));
      if (std::fread(w.corners.data(), sizeof(FilePoint), w.corners.size(), file) == w.corners.size()) return w;
    }
    std::fputs("the one argument must be a workload file\n", stderr);
    std::exit(2);
  }
};

// Race needs pawns with Feet(), OnGround(), Place(feet) and Step(vx, vz, jump).
template <class Pawn> void Race(const Workload &w, std::vector<Pawn> &pawns) {
  double metres = 0;
  long grounded = 0;
  for (int i = 0; i < kPawns; i++) pawns[i].Place(w.head.spawns[i].Metres());
  std::clock_t start = std::clock();
  for (int tick = 0; tick < kTicks; tick++) {
    for (int i = 0; i < kPawns; i++) {
      auto order = w.head.orders[tick][i];
      float yaw = order.yaw * float(M_PI / 180);
      Point before = pawns[i].Feet();
      pawns[i].Step(kSpeed * std::cos(yaw), -kSpeed * std::sin(yaw), order.jump != 0);
      Point after = pawns[i].Feet();
      metres += std::hypot(after.x - before.x, after.z - before.z);
      grounded += pawns[i].OnGround();
      if (after.y * 100 < w.head.abyss) pawns[i].Place(w.head.spawns[i].Metres());
    }
  }
  std::printf("%f %f %ld -\n", double(std::clock() - start) / CLOCKS_PER_SEC, metres, grounded);
}
