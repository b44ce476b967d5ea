package scenario

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// schema is the format of one game's scenarios, for a file in one folder.
type schema struct {
	game  *sim.Game
	files *files
}

func (s schema) scenario() table[sim.Scenario] {
	type S = sim.Scenario
	players, bodies := list(maxPlayers, s.player().codec()), list(maxBodies, s.body().codec())
	return table[S]{
		initial: S{Seed: 1, Level: &sim.Level{}},
		keys: slices.Concat(
			s.settings(),
			[]key[S]{encodingKey[S](&s.files.encoding, &s.files.usualEncoding).
				means("the encoding of the text files that the scenario names, if they have no byte order mark").byDefault("UTF-8")},
			embed(s.levelKeys(), func(sc *S) *sim.Level { return sc.Level }),
			[]key[S]{
				optional("player", headed(players), func(sc *S) *[]sim.Player { return &sc.Players }).
					means("the players, each with a pawn and a client"),
				optional("body", headed(bodies), func(sc *S) *[]sim.Body { return &sc.Bodies }).
					means("rigid bodies, in a game that has them"),
				optional("event", headed(s.events()), func(sc *S) *[]sim.Event { return &sc.Events }).
					means("what the server does to a player or a body at a set time; each has exactly one action, which the game must handle"),
			},
			embed(checksTable.keys, func(sc *S) *sim.Checks { return &sc.Checks }),
		),
		verify: s.verify,
	}
}

// settings are the keys that concern the whole match.
func (s schema) settings() []key[sim.Scenario] {
	type S = sim.Scenario
	// A recording that is still being made has no length, so only a file must state one.
	length := afterStart
	length.check = instant.check
	return []key[S]{
		required("seconds", length, func(sc *S) *time.Duration { return &sc.Duration }).
			means("the length of the match"),
		optional("seed", whole[uint64](math.MaxUint64), func(sc *S) *uint64 { return &sc.Seed }).
			means("decides which packets the links delay, lose or damage; from 2⁶³ up, write it in quotes"),
		optional("counter_start", whole[uint32](math.MaxUint32), func(sc *S) *uint32 { return &sc.CounterStart }).
			means("where sequence numbers and timestamps begin, to test that they wrap"),
		optional("server", headed(serverTable.patching()), func(sc *S) *sim.Server { return &sc.Server }).
			means("the server's clock"),
		optional("tuning", headed(s.tuning()), func(sc *S) *sim.Settings { return &sc.Tuning }).
			means("the game's settings by name, such as [the reference game's](settings.md); one that is named here keeps its value when the default changes"),
	}
}

var serverTable = table[sim.Server]{keys: append(
	embed(clockKeys, func(s *sim.Server) *sim.Clock { return &s.Clock }),
	optional("snapshot_hz", orUnset(number(0.1, maxHz)), func(s *sim.Server) *float64 { return &s.SnapshotHz }).
		means("how many times a second clients hear of other entities").byDefault("20"),
)}

var clockKeys = []key[sim.Clock]{
	rateKey(),
	optional("frames_ms", list(maxLongList, inMilliseconds(time.Microsecond, maxDelay)),
		func(c *sim.Clock) *[]time.Duration { return &c.Frames }).
		means("the length of each tick in milliseconds, repeated; it takes the place of `hz`"),
	optional("hitches", timeline(maxShortList, hitchTable.codec(), func(h *sim.Hitch) time.Duration { return h.Time }),
		func(c *sim.Clock) *[]sim.Hitch { return &c.Hitches }).
		means("ticks that run long"),
}

// rateKey is hz. It clears the frame times, which would otherwise leave an override without effect.
func rateKey() key[sim.Clock] {
	k := optional("hz", orUnset(number(1, maxHz)), func(c *sim.Clock) *float64 { return &c.Hz }).
		means("ticks a second").byDefault("the game's fixed tick, or 60")
	read := k.read
	k.read = func(v *value, c *sim.Clock) error {
		c.Frames = nil
		return read(v, c)
	}
	return k
}

var hitchTable = table[sim.Hitch]{keys: []key[sim.Hitch]{
	required("time", instant, func(h *sim.Hitch) *time.Duration { return &h.Time }).
		means("the first tick from this time on is the long one"),
	required("seconds", inSeconds(0, time.Hour), func(h *sim.Hitch) *time.Duration { return &h.Duration }).
		means("the least that it lasts"),
}}

func (s schema) tuning() codec[sim.Settings] {
	return dictionary[sim.Settings](func(name string) (codec[float64], error) {
		i := slices.IndexFunc(s.game.Settings, func(s sim.Setting) bool { return s.Name == name })
		if i < 0 {
			return codec[float64]{}, unknownKey(name, settingNames(s.game.Settings))
		}
		return setting(s.game.Settings[i]), nil
	})
}

func settingNames(settings []sim.Setting) []string {
	names := make([]string, len(settings))
	for i, s := range settings {
		names[i] = s.Name
	}
	return names
}

// setting is one of a game's own settings or inputs.
func setting(s sim.Setting) codec[float64] {
	if s.Switch {
		return zeroOrOne
	}
	words := slices.Sorted(maps.Keys(s.Names))
	parse := func(v *value) (float64, bool) {
		if x, ok := s.Names[v.Text]; ok && v.Kind == tomltree.String {
			return x, true
		}
		return parseNumber(v)
	}
	write := func(x float64) *value {
		if i := slices.IndexFunc(words, func(w string) bool { return math.Float64bits(s.Names[w]) == math.Float64bits(x) }); i >= 0 {
			return tomltree.NewString(words[i])
		}
		return tomltree.NewNumber(x)
	}
	return scalar(anyOf(append(quoted(words), "a number")), parse, write, func(x float64) error {
		if err := within(s.Min, s.Max, x); err != nil || !s.Whole || x == math.Trunc(x) {
			return err
		}
		return mustBe("a whole number", tomltree.NewNumber(x))
	})
}

// dictionary is a table whose keys are data. Reading adds to what the map already holds.
func dictionary[M ~map[string]T, T any](entry func(key string) (codec[T], error)) codec[M] {
	visit := func(key string, do func(codec[T]) error) error {
		c, err := entry(key)
		if err != nil {
			return err
		}
		return inKey(key, do(c))
	}
	return codec[M]{
		read: func(v *value, dst *M) error {
			if v.Kind != tomltree.Table {
				return mustBe("a table", v)
			}
			entries := maps.Clone(*dst)
			for _, member := range v.Items {
				x := entries[member.Key]
				if err := visit(member.Key, func(c codec[T]) error { return c.read(member, &x) }); err != nil {
					return err
				}
				if entries == nil {
					entries = M{}
				}
				entries[member.Key] = x
			}
			*dst = entries
			return nil
		},
		write: func(src *M) *value {
			out := tomltree.NewTable()
			for _, key := range slices.Sorted(maps.Keys(*src)) {
				c, _ := entry(key) // only what has been checked is written
				out.Add(key, c.write(new((*src)[key])))
			}
			return out
		},
		check: func(src *M) error {
			for _, key := range slices.Sorted(maps.Keys(*src)) {
				if err := visit(key, func(c codec[T]) error { return c.check(new((*src)[key])) }); err != nil {
					return err
				}
			}
			return checkCount(len(*src), tomltree.MaxKeys)
		},
		form: inWords("table"),
	}
}
