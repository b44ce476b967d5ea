// retick's SDK for C#. It keeps to C# 7 and .NET Standard 2.0 and uses no reflection, for Unity's sake.
//
// Implement IPawn, and call Server.Serve. A MoveLog records moves inside your running game.
// Lengths are in your own units and axes, and a position is the pawn's feet. Times are in seconds and angles in degrees.
// Every number crosses with all its bits, in any culture. docs/reference/protocol.md has each field's meaning.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;

namespace Retick
{
    public struct Vec
    {
        public double X, Y, Z;

        public Vec(double x, double y, double z) { X = x; Y = y; Z = z; }

        public double this[int axis]
        {
            get { return axis == 0 ? X : axis == 1 ? Y : Z; }
            set { if (axis == 0) X = value; else if (axis == 1) Y = value; else Z = value; }
        }
#if UNITY_5_3_OR_NEWER
        public static implicit operator Vec(UnityEngine.Vector3 v) => new Vec(v.x, v.y, v.z);
        public static implicit operator UnityEngine.Vector3(Vec v) => new UnityEngine.Vector3((float)v.X, (float)v.Y, (float)v.Z);
#endif
    }

    /// <summary>What you write. A pawn that is IDisposable is disposed of when retick has finished with it.</summary>
    public interface IPawn
    {
        void Step(PawnMove move);
        PawnPose Pose();
        /// <summary>Writes all that a later step depends on.</summary>
        void Save(BinaryWriter state);
        void Restore(BinaryReader state);
    }

    /// <summary>A pawn that handles the events that its Hello lists.</summary>
    public interface IPawnEvents
    {
        void Apply(PawnEvent happening);
    }

    [Flags]
    public enum Features { None = 0, Triangles = 1, MovingBoxes = 2, Water = 4, Triggers = 8, NoStepBoxes = 16, SolidPawns = 32 }

    [Flags]
    public enum EventKinds { None = 0, Teleport = 1, Impulse = 2, WeaponPenalty = 4, Fly = 8, Buff = 16 }

    public enum BoxKind { Solid, Water, Trigger }

    /// <summary>A setting, or an input of your own. A switch has the values 0 and 1.</summary>
    public sealed class Setting
    {
        public string Name, Doc;
        public double Default, Min, Max;
        public bool Whole, Switch;
    }

    /// <summary>What a mover says of itself. A limit left at zero is not declared; a setting of a limit's name, such as
    /// "max_speed", gives that limit.</summary>
    public sealed class Hello
    {
        public string Name, Version;
        /// <summary>The centimetres in one of your units. The defaults of the space are Unity's.</summary>
        public double Unit = 100;
        public bool YUp = true, LeftHanded = true;
        public bool BoxShaped, OneSided;
        /// <summary>False runs the server alone, and never calls Save or Restore.</summary>
        public bool Saves = true;
        public double Radius, Height, CrouchHeight, MaxSpeed, FlySpeed, SwimSpeed, JumpSpeed, Gravity, TerminalSpeed;
        public double MaxSlope, MaxStep, FloorGap, Skin, TickHz, Grid, Extent;
        public Features Accepts;
        public EventKinds Events;
        public readonly List<Setting> Settings = new List<Setting>(), Inputs = new List<Setting>();
        /// <summary>Words of your own.</summary>
        public readonly List<string> Modes = new List<string>(), Notices = new List<string>();
    }

    public struct Waypoint
    {
        public double Time;
        public Vec Offset;
    }

    public sealed class LevelBox
    {
        public string Name;
        public Vec Min, Max;
        public BoxKind Kind;
        public bool StepUp = true;
        /// <summary>In degrees a second about its centre, counter-clockwise as seen from above.</summary>
        public double Spin;
        public List<Waypoint> Path = new List<Waypoint>();

        /// <summary>Returns how far along its path the box has got at a match time.</summary>
        public Vec OffsetAt(double time)
        {
            if (Path.Count == 0) return new Vec();
            Waypoint last = Path[Path.Count - 1];
            if (last.Time <= 0) return last.Offset;
            double now = time % last.Time;
            int next = Path.FindIndex(w => w.Time > now);
            if (next <= 0) return Path[0].Offset;
            Waypoint from = Path[next - 1], to = Path[next];
            double share = (now - from.Time) / (to.Time - from.Time);
            for (int axis = 0; axis < 3; axis++) from.Offset[axis] += (to.Offset[axis] - from.Offset[axis]) * share;
            return from.Offset;
        }
    }

    public sealed class Level
    {
        public Dictionary<string, double> Settings = new Dictionary<string, double>();
        /// <summary>Three for each triangle.</summary>
        public List<Vec> Corners = new List<Vec>();
        public List<LevelBox> Boxes = new List<LevelBox>();
    }

    public struct OtherPawn
    {
        public string Name;
        public Vec Pos;
        public double Height;
    }

    public sealed class PawnMove
    {
        /// <summary>Time is the match time at the move's end, and places moving boxes.</summary>
        public double Dt, Time;
        /// <summary>The horizontal direction asked for, of length 0 to 1.</summary>
        public Vec Wish;
        /// <summary>Yaw 0 faces +X, and grows counter-clockwise as seen from above.</summary>
        public double Forward, Right, Yaw, Pitch;
        public bool Jump, Crouch, Walk;
        public Dictionary<string, double> Inputs = new Dictionary<string, double>();
        /// <summary>The solid pawns that are in the way.</summary>
        public List<OtherPawn> Others = new List<OtherPawn>();
        /// <summary>Says that explain wants calls of Trace.</summary>
        public bool Tracing;

        internal readonly List<string> Corners = new List<string>(), Notices = new List<string>(), Lines = new List<string>();

        /// <summary>Notes a corner of a path that isn't straight.</summary>
        public void Via(Vec corner) => Corners.Add(Json.Of(corner));

        /// <summary>Notes what happened, such as "begin-touch" with a trigger's name.</summary>
        public void Notice(string kind, string other = "") => Notices.Add(Json.Members("kind", Json.Of(kind), "other", Json.Of(other)));

        /// <summary>Adds a line to what explain shows of this move.</summary>
        public void Trace(string step, string text)
        {
            if (Tracing) Lines.Add(Json.Members("step", Json.Of(step), "text", Json.Of(text)));
        }
    }

    public struct PawnPose
    {
        public Vec Pos, Vel;
        /// <summary>"walking", "falling", "flying", "swimming", or one of your own.</summary>
        public string Mode;
        /// <summary>The name of the box or pawn that it stands on.</summary>
        public string Base;
        public double? Yaw, Height, Cap;
        /// <summary>Values of your own, for rows and goldens.</summary>
        public Dictionary<string, double> Extra;
    }

    public struct PawnEvent
    {
        public EventKinds Kind;
        /// <summary>A teleport's place, or an impulse's velocity.</summary>
        public Vec Vector;
        /// <summary>The last three are a buff's.</summary>
        public double Value, Acceleration, Speed, Seconds;
    }

    /// <summary>Answers retick. An exception from your code passes through, and retick reports a crash.</summary>
    public sealed class Server
    {
        readonly Hello hello;
        readonly Func<Level, Vec, IPawn> spawn;
        readonly Dictionary<string, IPawn> pawns = new Dictionary<string, IPawn>();
        Level level = new Level();

        /// <summary>If set, this builds your world, in place of the last.</summary>
        public Action<Level> Load;

        public Server(Hello hello, Func<Level, Vec, IPawn> spawn)
        {
            this.hello = hello;
            this.spawn = spawn;
        }

        /// <summary>Returns when retick has finished.</summary>
        public void Serve()
        {
            string invitation = Environment.GetEnvironmentVariable("RETICK_CONNECT");
            if (invitation == null) Talk(Console.OpenStandardInput(), Console.OpenStandardOutput(), null);
            else Connect(invitation);
        }

        /// <summary>Is Serve for a program that retick did not start. The file is that of --mover attach:FILE.</summary>
        public void Attach(string file) => Connect(File.ReadAllText(file));

        void Connect(string invitation)
        {
            string[] parts = invitation.Trim().Split(':', ' ');
            using (var client = new TcpClient(AddressFamily.InterNetwork) { NoDelay = true })
            {
                client.Connect(IPAddress.Loopback, int.Parse(parts[1], CultureInfo.InvariantCulture));
                Talk(client.GetStream(), client.GetStream(), parts[2]);
            }
        }

        void Talk(Stream input, Stream output, string token)
        {
            Action<string> send = line =>
            {
                byte[] bytes = Encoding.UTF8.GetBytes(line + "\n");
                output.Write(bytes, 0, bytes.Length);
                output.Flush();
            };
            if (token != null) send(token);
            var lines = new StreamReader(input, Encoding.UTF8, false, 1 << 16);
            try
            {
                for (string line; (line = lines.ReadLine()) != null;)
                {
                    Json request = Json.Parse(line);
                    string members = Answer(request).Substring(1);
                    send("{\"reply\":" + Json.Of(request["id"].Number) + (members == "}" ? "" : ",") + members);
                }
            }
            finally
            {
                Reset();
            }
        }

        void Reset()
        {
            foreach (IDisposable pawn in pawns.Values.OfType<IDisposable>()) pawn.Dispose();
            pawns.Clear();
        }

        string Answer(Json request)
        {
            string name = request["pawn"].Text;
            IPawn pawn;
            pawns.TryGetValue(name, out pawn);
            switch (request["op"].Text)
            {
                case "step":
                    bool tracing = request["trace"].On;
                    return Json.Members("poses", Json.List(request["moves"].Items.Select(
                        m => Messages.Stepped(pawns[m["pawn"].Text], Messages.ReadMove(m, tracing)))));
                case "hello":
                    return Messages.Describe(hello);
                case "echo":
                    return Json.Members("numbers", Json.List(request["numbers"].Items.Select(n => Json.Of(n.Number))));
                case "level":
                    level = Messages.ReadLevel(request);
                    Load?.Invoke(level);
                    return "{}";
                case "reset":
                    Reset();
                    return "{}";
                case "spawn":
                    (pawn as IDisposable)?.Dispose();
                    pawn = pawns[name] = spawn(level, request["at"].Vector);
                    break;
                case "save":
                    return Json.Members("state", Messages.StateOf(pawn));
                case "restore":
                    var state = new MemoryStream(Convert.FromBase64String(request["state"].Text));
                    pawn.Restore(new BinaryReader(state));
                    if (state.Position < state.Length) return Refuse("Restore must read all that Save wrote");
                    break;
                case "event":
                    if (!(pawn is IPawnEvents)) return Refuse("the Hello lists events, and the pawn is no IPawnEvents");
                    ((IPawnEvents)pawn).Apply(Messages.ReadEvent(request));
                    break;
                default:
                    return Refuse("this SDK doesn't know that request");
            }
            return Json.Members("pose", Messages.PoseOf(pawn, new PawnMove()));
        }

        static string Refuse(string why) => Json.Members("error", Json.Of(why));
    }

    /// <summary>Records the moves of a running game in a file whose name ends in .moves.jsonl.</summary>
    public sealed class MoveLog : IDisposable
    {
        readonly TextWriter file;
        // Each pawn's state after its latest move.
        readonly Dictionary<string, string> states = new Dictionary<string, string>();
        int unsaved;

        /// <summary>The level is what your world holds, from which a mover can build one like it.</summary>
        public MoveLog(string path, Hello hello, Level level)
        {
            file = new StreamWriter(path) { AutoFlush = true };
            Write("move_log", "1", "hello", Messages.Describe(hello));
            Write("level", Messages.Describe(level));
        }

        /// <summary>Call this in place of pawn.Step. If the game has changed the pawn since its last move, that is
        /// recorded too.</summary>
        public void Step(string name, IPawn pawn, PawnMove move)
        {
            if (++unsaved > 120 * states.Count)
            {
                foreach (var state in states) Write("save", Json.Of(state.Key), "state", state.Value);
                unsaved = 0;
            }
            string before = Messages.StateOf(pawn), last;
            if (!states.TryGetValue(name, out last) || last != before)
                Write("set", Json.Of(name), "state", before, "pose", Messages.PoseOf(pawn, new PawnMove()));
            Write("move", Messages.Describe(name, move), "pose", Messages.Stepped(pawn, move));
            states[name] = Messages.StateOf(pawn);
        }

        /// <summary>Notes that a pawn is gone.</summary>
        public void Leave(string name)
        {
            if (states.Remove(name)) Write("leave", Json.Of(name));
        }

        public void Dispose() => file.Dispose();

        void Write(params string[] members) => file.Write(Json.Members(members) + "\n");
    }

    static class Messages
    {
        static readonly string[] FeatureNames = { "triangles", "moving_boxes", "water", "triggers", "no_step_boxes", "solid_pawns" };
        static readonly string[] EventNames = { "teleport", "impulse", "weapon_penalty", "fly", "buff" };
        static readonly string[] BoxKinds = { "solid", "water", "trigger" };

        public static string Describe(Hello h)
        {
            var limits = new Dictionary<string, double>
            {
                ["radius"] = h.Radius, ["height"] = h.Height, ["crouch_height"] = h.CrouchHeight, ["max_speed"] = h.MaxSpeed,
                ["fly_speed"] = h.FlySpeed, ["swim_speed"] = h.SwimSpeed, ["jump_speed"] = h.JumpSpeed, ["gravity"] = h.Gravity,
                ["terminal_speed"] = h.TerminalSpeed, ["max_slope"] = h.MaxSlope, ["max_step"] = h.MaxStep,
                ["floor_gap"] = h.FloorGap, ["skin"] = h.Skin, ["tick_hz"] = h.TickHz, ["grid"] = h.Grid, ["extent"] = h.Extent,
            };
            Func<string, double, string> limit = (name, value) =>
                value != 0 ? Json.Of(value) : h.Settings.Any(s => s.Name == name) ? Json.Of(name) : null;
            return Json.Members(
                "protocol", "1", "floats", "\"bits\"", "echo", "true", "save", Json.Of(h.Saves),
                "name", Json.Of(h.Name), "version", Json.Of(h.Version), "shape", Json.Of(h.BoxShaped ? "box" : "capsule"),
                "space", Json.Members("unit", Json.Of(h.Unit), "up", Json.Of(h.YUp ? "y" : "z"), "handed", Json.Of(h.LeftHanded ? "left" : "right")),
                "limits", Json.Members(limits.SelectMany(l => new[] { l.Key, limit(l.Key, l.Value) }).ToArray()),
                "accepts", Words(FeatureNames, (int)h.Accepts), "events", Words(EventNames, (int)h.Events), "one_sided", Json.Of(h.OneSided),
                "modes", Json.List(h.Modes.Select(Json.Of)), "notices", Json.List(h.Notices.Select(Json.Of)),
                "settings", Json.List(h.Settings.Select(Describe)), "inputs", Json.List(h.Inputs.Select(Describe)));
        }

        static string Words(string[] names, int mask) => Json.List(names.Where((_, i) => (mask >> i & 1) != 0).Select(Json.Of));

        static string Describe(Setting s) => Json.Members(
            "name", Json.Of(s.Name), "doc", Json.Of(s.Doc), "default", s.Switch ? Json.Of(s.Default != 0) : Json.Of(s.Default),
            "min", Json.Of(s.Min), "max", Json.Of(s.Max), "whole", Json.Of(s.Whole));

        public static string Describe(Level level) => Json.Members(
            "settings", Json.Of(level.Settings),
            "triangles", Json.List(level.Corners.SelectMany(c => new[] { Json.Of(c.X), Json.Of(c.Y), Json.Of(c.Z) })),
            "boxes", Json.List(level.Boxes.Select(b => Json.Members(
                "name", Json.Of(b.Name), "min", Json.Of(b.Min), "max", Json.Of(b.Max), "kind", Json.Of(BoxKinds[(int)b.Kind]),
                "step_up", Json.Of(b.StepUp), "spin", Json.Of(b.Spin),
                "path", Json.List(b.Path.Select(w => Json.Members("time", Json.Of(w.Time), "offset", Json.Of(w.Offset))))))));

        public static string Describe(string pawn, PawnMove m) => Json.Members(
            "pawn", Json.Of(pawn), "dt", Json.Of(m.Dt), "time", Json.Of(m.Time), "wish", Json.Of(m.Wish),
            "forward", Json.Of(m.Forward), "right", Json.Of(m.Right), "yaw", Json.Of(m.Yaw), "pitch", Json.Of(m.Pitch),
            "jump", Json.Of(m.Jump), "crouch", Json.Of(m.Crouch), "walk", Json.Of(m.Walk), "inputs", Json.Of(m.Inputs),
            "others", Json.List(m.Others.Select(o => Json.Members("pawn", Json.Of(o.Name), "pos", Json.Of(o.Pos), "height", Json.Of(o.Height)))));

        public static string Stepped(IPawn pawn, PawnMove move)
        {
            move.Corners.Clear();
            move.Notices.Clear();
            move.Lines.Clear();
            pawn.Step(move);
            return PoseOf(pawn, move);
        }

        public static string PoseOf(IPawn pawn, PawnMove move)
        {
            PawnPose p = pawn.Pose();
            return Json.Members(
                "pos", Json.Of(p.Pos), "vel", Json.Of(p.Vel), "mode", Json.Of(p.Mode), "base", Json.Of(p.Base),
                "yaw", Optional(p.Yaw), "height", Optional(p.Height), "cap", Optional(p.Cap), "extra", Json.Of(p.Extra),
                "via", Optional(move.Corners), "notices", Optional(move.Notices), "trace", Optional(move.Lines));
        }

        static string Optional(double? x) => x.HasValue ? Json.Of(x.Value) : null;
        static string Optional(List<string> items) => items.Count > 0 ? Json.List(items) : null;

        public static string StateOf(IPawn pawn)
        {
            var bytes = new MemoryStream();
            using (var state = new BinaryWriter(bytes)) pawn.Save(state);
            return Json.Of(Convert.ToBase64String(bytes.ToArray()));
        }

        public static Level ReadLevel(Json request)
        {
            var level = new Level { Settings = request["settings"].Values };
            List<Json> n = request["triangles"].Items;
            for (int i = 0; i < n.Count; i += 3) level.Corners.Add(new Vec(n[i].Number, n[i + 1].Number, n[i + 2].Number));
            level.Boxes = request["boxes"].Items.ConvertAll(b => new LevelBox
            {
                Name = b["name"].Text, Min = b["min"].Vector, Max = b["max"].Vector, StepUp = b["step_up"].On, Spin = b["spin"].Number,
                Kind = (BoxKind)Array.IndexOf(BoxKinds, b["kind"].Text),
                Path = b["path"].Items.ConvertAll(w => new Waypoint { Time = w["time"].Number, Offset = w["offset"].Vector }),
            });
            return level;
        }

        public static PawnMove ReadMove(Json m, bool tracing) => new PawnMove
        {
            Dt = m["dt"].Number, Time = m["time"].Number, Wish = m["wish"].Vector, Forward = m["forward"].Number,
            Right = m["right"].Number, Yaw = m["yaw"].Number, Pitch = m["pitch"].Number,
            Jump = m["jump"].On, Crouch = m["crouch"].On, Walk = m["walk"].On, Inputs = m["inputs"].Values, Tracing = tracing,
            Others = m["others"].Items.ConvertAll(o => new OtherPawn { Name = o["pawn"].Text, Pos = o["pos"].Vector, Height = o["height"].Number }),
        };

        public static PawnEvent ReadEvent(Json e) => new PawnEvent
        {
            Kind = (EventKinds)(1 << Array.IndexOf(EventNames, e["kind"].Text)), Value = e["value"].Number,
            Vector = e[e["kind"].Text == "teleport" ? "at" : "velocity"].Vector,
            Acceleration = e["buff"]["acceleration"].Number, Speed = e["buff"]["speed"].Number, Seconds = e["buff"]["seconds"].Number,
        };
    }

    // A value of retick's JSON, which has no white space. Runtimes differ in how they print and parse decimals, so a
    // number that isn't whole travels as a string of its bits. What is missing reads as empty or zero.
    sealed class Json
    {
        static readonly Json Missing = new Json();
        static readonly CultureInfo Plain = CultureInfo.InvariantCulture;

        List<Json> items;
        string key;
        public string Text = "";

        public List<Json> Items => items ?? new List<Json>();
        public Json this[string name] => items?.Find(member => member.key == name) ?? Missing;
        public bool On => Number != 0;
        public Vec Vector => items == null ? new Vec() : new Vec(items[0].Number, items[1].Number, items[2].Number);
        public Dictionary<string, double> Values => Items.ToDictionary(member => member.key, member => member.Number);

        public double Number =>
            Text.StartsWith("0x", StringComparison.Ordinal) ? BitConverter.Int64BitsToDouble(long.Parse(Text.Substring(2), NumberStyles.HexNumber, Plain))
            : Text == "true" ? 1 : Text == "false" || Text == "" ? 0 : long.Parse(Text, Plain);

        public static Json Parse(string text)
        {
            int at = 0;
            return Parse(text, ref at);
        }

        static Json Parse(string text, ref int at)
        {
            int start = at;
            if (text[at] == '"') return new Json { Text = ParseString(text, ref at) };
            if (text[at] != '[' && text[at] != '{')
            {
                while (text[at] != ',' && text[at] != ']' && text[at] != '}') at++;
                return new Json { Text = text.Substring(start, at - start) };
            }
            var list = new Json { items = new List<Json>() };
            for (at++; text[at] != ']' && text[at] != '}'; at += text[at] == ',' ? 1 : 0)
            {
                string name = text[start] == '{' ? ParseString(text, ref at) : null;
                if (name != null) at++;
                Json item = Parse(text, ref at);
                item.key = name;
                list.items.Add(item);
            }
            at++;
            return list;
        }

        static string ParseString(string text, ref int at)
        {
            int start = ++at;
            while (text[at] != '"') at += text[at] == '\\' ? 2 : 1;
            string raw = text.Substring(start, at++ - start);
            return raw.IndexOf('\\') < 0 ? raw : System.Text.RegularExpressions.Regex.Unescape(raw);
        }

        public static string Of(bool on) => on ? "true" : "false";
        public static string Of(Vec v) => "[" + Of(v.X) + "," + Of(v.Y) + "," + Of(v.Z) + "]";
        public static string List(IEnumerable<string> items) => "[" + string.Join(",", items) + "]";

        public static string Of(double x)
        {
            long bits = BitConverter.DoubleToInt64Bits(x);
            bool whole = Math.Abs(x) < 1e14 && x == Math.Floor(x) && bits != long.MinValue; // the last is −0
            return whole ? ((long)x).ToString(Plain) : "\"0x" + bits.ToString("x16", Plain) + "\"";
        }

        public static string Of(string text)
        {
            if (text == null) return null;
            var quoted = new StringBuilder("\"");
            foreach (char c in text)
            {
                if (c < ' ' || c == '"' || c == '\\') quoted.Append("\\u").Append(((int)c).ToString("x4", Plain));
                else quoted.Append(c);
            }
            return quoted.Append('"').ToString();
        }

        public static string Of(Dictionary<string, double> values) =>
            values == null ? null : "{" + string.Join(",", values.Select(v => Of(v.Key) + ":" + Of(v.Value))) + "}";

        // Takes keys and their JSON in turn, and leaves out a member that is null.
        public static string Members(params string[] members)
        {
            var text = new StringBuilder("{");
            for (int i = 0; i < members.Length; i += 2)
            {
                if (members[i + 1] != null) text.Append(text.Length > 1 ? ",\"" : "\"").Append(members[i]).Append("\":").Append(members[i + 1]);
            }
            return text.Append('}').ToString();
        }
    }
}
