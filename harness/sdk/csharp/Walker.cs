// A stand-in for your game: a box that walks, steps up and jumps among boxes, in metres with Y up. Of retick it uses only
// the vector and the level's boxes.

using System;
using System.Collections.Generic;
using Retick;

public class Walker
{
    // Skin is the room that a walker keeps from every surface.
    public const double Radius = 0.3, Height = 1.8, Gravity = 9.8, TerminalSpeed = 40, JumpSpeed = 4.2, MaxStep = 0.3, Skin = 0.001;
    const double Rounding = 1e-8;
    const int Up = 1;

    readonly List<LevelBox> solids;
    readonly double speed;
    public Vec Pos, Vel;
    public bool Grounded, JumpHeld;

    // Starts a walker on top of whatever its place is inside.
    public Walker(List<LevelBox> solids, double speed, Vec at)
    {
        this.solids = solids;
        this.speed = speed;
        Pos = at;
        for (LevelBox around; (around = solids.Find(b => Overlaps(Pos, b, 0) && Overlaps(Pos, b, 1) && Overlaps(Pos, b, 2))) != null;)
            Pos.Y = around.Max.Y + Skin;
    }

    public void Move(Vec wish, bool jump, double dt)
    {
        if (Grounded && jump && !JumpHeld)
        {
            Vel.Y = JumpSpeed;
            Grounded = false;
        }
        JumpHeld = jump;
        for (int axis = 0; axis <= 2; axis += 2)
        {
            Vel[axis] = wish[axis] * speed;
            Walk(axis, Vel[axis] * dt);
        }
        if (!Grounded)
        {
            Fall(dt);
            return;
        }
        Vec lowered = Pos;
        Grounded = Sweep(ref lowered, Up, -MaxStep - Skin);
        if (Grounded) Pos = lowered;
    }

    // Moves along a horizontal axis. Where that is blocked, a walker on the ground tries it one step higher.
    void Walk(int axis, double distance)
    {
        Vec raised = Pos;
        if (!Sweep(ref Pos, axis, distance)) return;
        if (Grounded)
        {
            Sweep(ref raised, Up, MaxStep);
            Sweep(ref raised, axis, distance);
            bool lands = Sweep(ref raised, Up, Pos.Y - raised.Y - Skin);
            if (lands && (raised[axis] - Pos[axis]) * Math.Sign(distance) > Rounding)
            {
                Pos = raised;
                return;
            }
        }
        Vel[axis] = 0;
    }

    void Fall(double dt)
    {
        double end = Math.Max(Vel.Y - Gravity * dt, -TerminalSpeed);
        double distance = (Vel.Y + end) / 2 * dt; // the mean speed makes a jump as high at any frame rate
        Vel.Y = end;
        if (!Sweep(ref Pos, Up, distance)) return;
        Grounded = distance < 0;
        Vel.Y = Grounded ? 0 : Math.Min(end, 0);
    }

    // Moves pos along one axis, and returns whether it was blocked.
    bool Sweep(ref Vec pos, int axis, double distance)
    {
        double room = Math.Abs(distance);
        foreach (LevelBox box in solids)
        {
            if (!Overlaps(pos, box, (axis + 1) % 3) || !Overlaps(pos, box, (axis + 2) % 3)) continue;
            double gap = GapTo(pos, box, axis, distance);
            if (gap > -2 * Rounding) room = Math.Min(room, Math.Max(0, gap - Skin));
        }
        pos[axis] += Math.Sign(distance) * room;
        return room < Math.Abs(distance);
    }

    // Returns the room between the shape at pos and a box that lies in a direction. It is negative if they overlap.
    static double GapTo(Vec pos, LevelBox box, int axis, double direction) => direction > 0
        ? box.Min[axis] - (pos[axis] + (axis == Up ? Height : Radius))
        : pos[axis] - (axis == Up ? 0 : Radius) - box.Max[axis];

    static bool Overlaps(Vec pos, LevelBox box, int axis) => GapTo(pos, box, axis, 1) < -Rounding && GapTo(pos, box, axis, -1) < -Rounding;
}
