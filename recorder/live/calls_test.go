package live_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/live"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/pawn"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// ownServer has netcode of its own: it owns the world and the states, and runs moves as they come.
type ownServer struct {
	mover  sim.Mover[*pawn.World, pawn.State]
	world  *pawn.World
	calls  *live.Calls[*pawn.World, pawn.State]
	states map[string]*pawn.State
	now    time.Duration
	dir    string
}

func newOwnServer(t *testing.T) *ownServer {
	t.Helper()
	s := &ownServer{mover: pawn.Mover(), states: map[string]*pawn.State{}, dir: t.TempDir(), now: time.Hour}
	sc := &sim.Scenario{Level: &sim.Level{Boxes: []sim.Box{
		{Bounds: geom.Bounds{Min: geom.V(-9000, -9000, -20), Max: geom.V(9000, 9000, 0)}},
		{Bounds: geom.Bounds{Min: geom.V(400, -100, 0), Max: geom.V(500, 100, 10)}},
	}}}
	s.world = must(s.mover.NewWorld(sc.Level, must(reference.Game().Resolve(nil))))
	s.calls = must(live.NewCalls(s.mover, s.world, sc))
	return s
}

func (s *ownServer) spawn(name string, x float64) {
	state := s.mover.Spawn(s.world, &sim.Player{Name: name, At: geom.V(x, 0, 2.15)})
	s.states[name] = &state
}

func (s *ownServer) pos(name string) geom.Vec3 { return s.mover.Pose(s.world, s.states[name]).Pos }

func (s *ownServer) endTick() {
	s.now += step
	must(0, s.calls.EndTick(s.now))
}

func (s *ownServer) file(t *testing.T) *rtk.File {
	t.Helper()
	check(t, s.calls.Close())
	file := must(rtk.Open(filesIn(s.dir)[0]))
	t.Cleanup(func() { file.Close() })
	return file
}

func rowsOf(rec recorder.Recording, entity string) (rows []sim.Row) {
	for e, err := range rec.Scan(sim.ServerName, 0) {
		must(0, err)
		if i := slices.IndexFunc(e.Rows, func(r sim.Row) bool { return r.Entity == entity }); i >= 0 {
			rows = append(rows, e.Rows[i])
		}
	}
	return rows
}

func TestCallsReplayBitForBitWhateverTheServerDoes(t *testing.T) {
	for _, lean := range []bool{false, true} {
		s, random := newOwnServer(t), rand.New(rand.NewPCG(1, 2))
		s.spawn("a", 0)
		s.spawn("b", 200)
		for tick := range 300 {
			switch tick {
			case 10:
				must(s.calls.Record(live.Folder(s.dir, live.Keep{}), live.Options{Lean: lean, Keyframes: time.Second}))
			case 100:
				check(t, s.calls.Apply(s.states["a"], sim.Event{Entity: "a", Kind: sim.Impulse, Vector: geom.V(0, 0, 700)}))
			case 150:
				s.spawn("b", -300) // a respawn that no event tells of
			case 200:
				s.calls.Leave("b")
				delete(s.states, "b")
			}
			for _, pair := range [][2]string{{"a", "b"}, {"b", "a"}} {
				name, other := pair[0], pair[1]
				for moves := random.IntN(3); moves > 0 && s.states[name] != nil; moves-- {
					move := sim.Move{Dt: time.Duration(1 + random.IntN(19e6)), Time: s.now}
					move.Input = sim.Input{Forward: random.Float64(), Yaw: random.NormFloat64(), Jump: tick >= 5 && tick < 10}
					if s.states[other] != nil {
						pose := s.mover.Pose(s.world, s.states[other])
						move.Others = []sim.Neighbour{{Entity: other, Pos: pose.Pos, Height: pose.Height, Base: pose.Base, BaseTime: pose.BaseTime}}
						move.Others[0].Pos.X += float64(tick % 2) // as with lag compensation
					}
					s.calls.Step(name, s.states[name], &move)
					s.calls.Claim(name, s.pos(name))
				}
			}
			s.endTick()
		}
		file := s.file(t)
		if d := replayed(t, reference.Game(), file); d.Rows != 290+190 || d.Differing > 0 {
			t.Fatalf("the replay gives %+v", d)
		}
		if rows := rowsOf(file, "a"); !lean && (rows[len(rows)-1].Pos != s.pos("a") || rows[0].Mode != sim.Falling) {
			t.Errorf("the rows go from %+v to %+v", rows[0], rows[len(rows)-1])
		}
		check(t, scenario.Validate(must(replay.ScenarioOf(t.Context(), reference.Game(), file)), reference.Game()))
	}
}

// walk records moves of uneven length, two a tick, with input that the wire can carry exactly. One claim is off.
func walk(t *testing.T) *rtk.File {
	t.Helper()
	s := newOwnServer(t)
	s.spawn("a", 0)
	must(s.calls.Record(live.Folder(s.dir, live.Keep{}), live.Options{}))
	for tick := range 100 {
		for i, dt := range []time.Duration{7 * time.Millisecond, 13 * time.Millisecond} {
			input := sim.Input{Forward: 1, Jump: tick == 60 && i == 0}
			s.calls.Step("a", s.states["a"], &sim.Move{Input: input, Dt: dt})
		}
		claim := s.pos("a").Add(geom.V(0, 1, 0))
		if tick == 40 {
			claim.Y += 4
		}
		s.calls.Claim("a", claim)
		s.endTick()
	}
	return s.file(t)
}

func TestAClaimThatIsOffShowsAsACorrection(t *testing.T) {
	file := walk(t)
	for tick, row := range rowsOf(file, "a") {
		want := sim.Correction{Number: 1, Move: 82, Error: geom.V(0, -5, 0)}
		if (tick == 40) != (row.Correction != nil) || tick == 40 && *row.Correction != want {
			t.Errorf("tick %d has the correction %+v", tick, row.Correction)
		}
	}
}

func TestCallsGiveRowsForTheRules(t *testing.T) {
	file := walk(t)
	game := reference.Game()
	checker := must(props.NewChecker(game, file.Header().Scenario, props.Options{}))
	report := must(checker.Finish(replay.Isolated(t.Context(), game, file, replay.Options{Keyframes: checker.Keyframes()},
		func(_, got *recorder.Entry) error { return checker.Write(got) })))
	if !report.Passed() || report.Count(props.Passed) < 6 {
		t.Errorf("the report is %+v", report)
	}
}

func TestCallsBecomeAScenarioThatMakesTheSameMoves(t *testing.T) {
	file := walk(t)
	game := reference.Game()
	text := must(scenario.Marshal(must(replay.ScenarioOf(t.Context(), game, file)), game))
	want, matched := rowsOf(file, "a"), 0
	err := replay.Run(t.Context(), game, must(scenario.Parse("calls.toml", text, game)), replay.Options{Node: "a"},
		recorder.SinkFunc(func(e *recorder.Entry) error {
			if got := e.Rows[0]; got.Move%2 == 0 && got.Move <= 200 {
				if matched++; got.Pos != want[got.Move/2-1].Pos {
					t.Errorf("move %d ends at %v, and did at %v", got.Move, got.Pos, want[got.Move/2-1].Pos)
				}
			}
			return nil
		}))
	if err != nil || matched != 100 {
		t.Errorf("%d moves were compared: %v", matched, err)
	}
}

// trail is a state that a plain copy would share, and that may have a part which reflection cannot save.
type trail[T any] struct {
	X      []float64
	hidden T
}

func recordTrail[T any](t *testing.T, adjust func(*sim.Mover[*int, trail[T]])) {
	t.Helper()
	mover := sim.Mover[*int, trail[T]]{
		Name:     "trail",
		Traits:   func(sim.Settings) sim.Traits { return sim.Traits{Shape: sim.Shape{Radius: 1, Height: 2}} },
		NewWorld: func(*sim.Level, sim.Settings) (*int, error) { return new(int), nil },
		Spawn: func(spawns *int, _ *sim.Player) trail[T] {
			*spawns++
			return trail[T]{X: []float64{0}, hidden: *new(T)}
		},
		Step: func(_ *int, s *trail[T], m *sim.Move) { s.X[0] += m.Input.Extra.Number("push") },
		Pose: func(_ *int, s *trail[T]) sim.Pose { return sim.Pose{Pos: geom.V(s.X[0], 0, 0)} },
	}
	adjust(&mover)
	dir, spawns, state := t.TempDir(), 0, trail[T]{X: []float64{5}}
	calls := must(live.NewCalls(mover, &spawns, &sim.Scenario{Level: &sim.Level{}}))
	must(calls.Record(live.Folder(dir, live.Keep{}), live.Options{}))
	move := sim.Move{Dt: step, Input: sim.Input{Extra: sim.Fields{sim.Number("push", 0)}}}
	for tick := range 10 {
		if move.Input.Extra[0].Number++; tick == 5 {
			state.X[0] = 1000
		}
		calls.Step("a", &state, &move)
		check(t, calls.EndTick(time.Duration(tick+1)*step))
	}
	if calls.Apply(&state, sim.Event{Entity: "a", Kind: sim.Teleport}) == nil {
		t.Error("an event with no handler was taken")
	}
	check(t, calls.Close())
	if wantExact(t, netcode.NewGame(mover), filesIn(dir)[0]); state.X[0] != 1000+6+7+8+9+10 || spawns > 0 && mover.Decode == nil {
		t.Errorf("the server is left with %v, and %d spawns in its world", state.X, spawns)
	}
}

func TestCallsSeeAChangeMadeInPlace(t *testing.T) {
	recordTrail(t, func(*sim.Mover[*int, trail[bool]]) {})
	recordTrail(t, func(m *sim.Mover[*int, trail[func()]]) {
		m.Encode = func(s *trail[func()]) ([]byte, error) { return json.Marshal(s) }
		m.Decode = func(data []byte, s *trail[func()]) error { return json.Unmarshal(data, s) }
	})
}
