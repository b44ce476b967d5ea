// The glue between retick and the game's movement, which here is Walker.cs.

using System.IO;
using Retick;

class Mover : Walker, IPawn
{
    Mover(Level level, Vec at) : base(level.Boxes, level.Settings["max_speed"], at) { }

    public void Step(PawnMove move) => Move(move.Wish, move.Jump, move.Dt);

    public PawnPose Pose() => new PawnPose { Pos = Pos, Vel = Vel, Mode = Grounded ? "walking" : "falling" };

    public void Save(BinaryWriter state)
    {
        for (int axis = 0; axis < 3; axis++) { state.Write(Pos[axis]); state.Write(Vel[axis]); }
        state.Write(Grounded);
        state.Write(JumpHeld);
    }

    public void Restore(BinaryReader state)
    {
        for (int axis = 0; axis < 3; axis++) { Pos[axis] = state.ReadDouble(); Vel[axis] = state.ReadDouble(); }
        Grounded = state.ReadBoolean();
        JumpHeld = state.ReadBoolean();
    }

    static void Main()
    {
        var hello = new Hello
        {
            Name = "walker", BoxShaped = true, Radius = Radius, Height = Height, FloorGap = Skin, Skin = Skin,
            Gravity = Gravity, TerminalSpeed = TerminalSpeed, JumpSpeed = JumpSpeed, MaxStep = MaxStep,
            Settings = { new Setting { Name = "max_speed", Default = 6, Min = 2, Max = 10, Doc = "in m/s" } },
        };
        new Server(hello, (level, at) => new Mover(level, at)).Serve();
    }
}
