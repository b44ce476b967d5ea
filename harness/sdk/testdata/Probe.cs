// See README.md. It is in metres with Y up, left-handed, as Unity is.

using System;
using System.Globalization;
using System.IO;
using System.Linq;
using Retick;

class Probe : IPawn, IPawnEvents
{
    const double Radius = 0.3, Height = 1.8, Gravity = 9.8, JumpSpeed = 4.2;
    static readonly int PlantAfter = int.Parse(Environment.GetEnvironmentVariable("PLANT_AFTER") ?? "999999");

    Level level;
    Vec pos, vel;
    string mode = "falling", standsOn = "", touching = "";
    int steps;

    bool Overlaps(double lift, Vec min, Vec max, Vec offset)
    {
        double x = pos.X - offset.X, y = pos.Y - offset.Y, z = pos.Z - offset.Z;
        return x - Radius < max.X && x + Radius > min.X && z - Radius < max.Z && z + Radius > min.Z && y + lift < max.Y && y + Height > min.Y;
    }

    LevelBox Inside(PawnMove move, BoxKind kind, double lift) =>
        level.Boxes.Find(b => b.Kind == kind && Overlaps(lift, b.Min, b.Max, b.OffsetAt(move.Time)));

    public void Step(PawnMove move)
    {
        double speed = move.Inputs["brake"] != 0 ? 0 : level.Settings["max_speed"] * (move.Time > PlantAfter ? 1 + 1e-9 : 1);
        foreach (int axis in new[] { 0, 2 })
        {
            double from = pos[axis];
            vel[axis] = move.Wish[axis] * speed;
            pos[axis] += vel[axis] * move.Dt;
            bool meets = move.Others.Any(o => Overlaps(0.3, new Vec(-Radius, 0, -Radius), new Vec(Radius, o.Height, Radius), o.Pos));
            if (meets || Inside(move, BoxKind.Solid, 0.3) != null) { pos[axis] = from; vel[axis] = 0; }
        }
        vel.Y = (mode == "walking" && move.Jump ? JumpSpeed : vel.Y) - Gravity * move.Dt;
        pos.Y += vel.Y * move.Dt;
        LevelBox floor = vel.Y < 0 ? Inside(move, BoxKind.Solid, -0.05) : null;
        if (floor != null) { pos.Y = floor.Max.Y + floor.OffsetAt(move.Time).Y; vel.Y = 0; }
        standsOn = floor?.Name ?? "";
        mode = Inside(move, BoxKind.Water, Height / 2) != null ? "swimming" : floor != null ? "walking" : "falling";
        string now = Inside(move, BoxKind.Trigger, 0)?.Name ?? "";
        if (now != touching) move.Notice(now != "" ? "begin-touch" : "end-touch", now != "" ? now : touching);
        touching = now;
        steps++;
        move.Trace("probe", mode);
    }

    public PawnPose Pose() => new PawnPose
    {
        Pos = pos, Vel = vel, Mode = mode, Base = standsOn,
        Extra = new System.Collections.Generic.Dictionary<string, double> { ["steps"] = steps },
    };

    public void Save(BinaryWriter state)
    {
        for (int axis = 0; axis < 3; axis++) { state.Write(pos[axis]); state.Write(vel[axis]); }
        state.Write(mode); state.Write(standsOn); state.Write(touching); state.Write(steps);
    }

    public void Restore(BinaryReader state)
    {
        for (int axis = 0; axis < 3; axis++) { pos[axis] = state.ReadDouble(); vel[axis] = state.ReadDouble(); }
        mode = state.ReadString(); standsOn = state.ReadString(); touching = state.ReadString(); steps = state.ReadInt32();
    }

    public void Apply(PawnEvent happening)
    {
        if (happening.Kind == EventKinds.Teleport) pos = happening.Vector;
    }

    static void Play(Hello hello, string path)
    {
        const double far = 400.0 / 3;
        var level = new Level { Settings = { ["max_speed"] = 13.0 / 3 } };
        level.Boxes.Add(new LevelBox { Name = "floor", Min = new Vec(-far, -1, -far), Max = new Vec(far, 1.0 / 71, far) });
        level.Boxes.Add(new LevelBox { Name = "gate", Kind = BoxKind.Trigger, Min = new Vec(1, 0, -far), Max = new Vec(2, 3, far) });
        var pawn = new Probe { level = level, pos = new Vec(0, 1, 0) };
        var move = new PawnMove();
        using (var log = new MoveLog(path, hello, level))
        {
            for (int i = 0; move.Time < 60; i++)
            {
                move.Dt = 1.0 / (41 + i * 37 % 101);
                move.Time += move.Dt;
                if (i == 2000) pawn.pos = new Vec(-3, 2, 1.0 / 3);
                move.Wish = new Vec((i % 400 - 150) / 400.0 * 0.9, 0, 1.0 / 3);
                move.Jump = i % 97 == 0;
                move.Inputs["brake"] = i % 500 > 490 ? 1 : 0;
                log.Step("hero", pawn, move);
            }
            log.Leave("hero");
        }
    }

    static void Main(string[] args)
    {
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        var hello = new Hello
        {
            Name = "probe", BoxShaped = true, Radius = Radius, Height = Height, Gravity = Gravity, JumpSpeed = JumpSpeed, MaxStep = 0.3,
            Accepts = Features.MovingBoxes | Features.Water | Features.Triggers | Features.SolidPawns, Events = EventKinds.Teleport,
            Settings = { new Setting { Name = "max_speed", Default = 4.1, Min = 1, Max = 9 } },
            Inputs = { new Setting { Name = "brake", Switch = true } },
        };
        var server = new Server(hello, (level, at) => new Probe { level = level, pos = at });
        if (args.Length == 0) server.Serve();
        else if (args[0] == "play") Play(hello, args[1]);
        else server.Attach(args[1]);
    }
}
