package motion

import (
	"math"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// DeclaredNeeds is the fields that [Declared] reads.
const DeclaredNeeds = sim.HasVel | sim.HasDt | sim.HasInput | sim.HasMode

// Declared returns the judge of a pawn whose game declares its [sim.Handling].
func Declared(p *Pawn) Judge {
	return &declared{
		surveyor: surveyor{Pawn: p}, boxes: boxesOf(p.Scenario.Level), law: law{Traits: &p.Traits},
		effects: effects{penalty: p.Player.WeaponPenalty},
	}
}

type declared struct {
	surveyor
	boxes
	law      law
	effects  effects
	verdicts Verdicts
	// jumpHeld is the button in the latest step, if knowsJump.
	jumpHeld, knowsJump bool
	// cramped is for how long the pawn has stayed crouched, with room to stand and the key up.
	cramped time.Duration
	haul    haul
	// facesInput says that the pawn is known to face the yaw of its latest input.
	facesInput bool

	// These only save work.
	drives []drive
	buffs  []sim.Boost
	wish   struct {
		input sim.Input
		mode  sim.Mode
		way   geom.Vec3
	}
}

// start is the state in which a pawn begins a tick, once events and a jump have had their effect.
type start struct {
	pos geom.Vec3
	// vel leaves out the velocity of left, a base that it has just left at leftAt.
	vel        geom.Vec3
	mode       sim.Mode
	base, left *sim.Box
	leftAt     geom.Vec3
	// event is the last that changed this state.
	event sim.EventKind
	// kick is what impulses added.
	kick geom.Vec3
	// placed says that a teleport has put it at pos, from where it may settle on a floor or turn out to be in water.
	placed bool
	// settles says that it was put so near a floor that this may have stopped its fall, whatever its mode is then.
	settles bool
	// jumps says that it must jump, and mayJump that it may.
	jumps, mayJump bool
}

func (d *declared) Judge(t *Tick) *Verdicts {
	d.verdicts = Verdicts{}
	for i := range t.Events {
		d.effects.apply(&t.Events[i])
	}
	if t.Before != nil && (t.Dt > 0 || len(t.Events) > 0) {
		d.judge(t)
	}
	if d.effects.spend(t.Dt); !t.Steady || t.Inside || !t.Travelled || len(t.Events) > 0 {
		d.haul = haul{}
	}
	if t.Before == nil || t.Row.Correction != nil && t.Row.Role == sim.Autonomous {
		d.knowsJump, d.facesInput = false, false
	} else if t.Dt > 0 {
		d.jumpHeld, d.knowsJump = t.Row.Input.Jump, true
	}
	return &d.verdicts
}

func (d *declared) judge(t *Tick) {
	before, row, v := t.Before, t.Row, &d.verdicts
	v[Flight].Judged = t.Dt > 0 && (before.Mode == sim.Falling || row.Mode == sim.Falling)
	v[Response].Judged = t.Dt > 0
	v[Jump].Judged = t.Dt > 0 && !afloat(row.Mode)
	v[EventEffect].Judged = len(t.Events) > 0 || t.Whole && d.effects.running()
	switch {
	case !isCommon(before.Mode) || !isCommon(row.Mode):
		v.passOverJudged(ownMode)
		return
	case hasUnexplainedEvent(t):
		v.passOverJudged(unknownPush)
		return
	case !t.Travelled && len(t.Events) == 0:
		v.passOverJudged(wasCorrected)
		return
	}
	s := d.start(t)
	if t.Inside || noticed(row, sim.Trapped) || s.placed && d.gapAt(s.pos, before, 0) < -d.Hover {
		v.passOverJudged(isInside)
		return
	}
	d.judgeMode(t, &s)
	d.judgeStance(t)
	if row.Role == sim.Authority && !t.Steady && (row.Ran > 1 || row.Ran == 1 && noticed(row, sim.Idle)) {
		v.passOverJudged(severalInputs)
		return
	}
	d.judgeFacing(t)
	d.judgeBank(t)
	d.judgeSurface(t, &s)
	if d.findDrives(t); len(d.drives) == 0 {
		v.passOverJudged(unknownPush)
		return
	}
	d.press(t, &s)
	if !d.isAsPredicted(t, &s) {
		d.judgeBounds(t, &s)
	} else if d.Observe != nil {
		f := d.forecast(t, &s)
		d.observeBounds(new(f.outcomes(geom.Vec3{})), outcome{vel: row.Vel, move: row.Pos.Sub(s.pos)})
	}
}

// gapAt returns how far a row's pawn would be from the level at a place, or infinity if that is more than reach.
func (d *declared) gapAt(pos geom.Vec3, row *sim.Row, reach float64) float64 {
	if d.Site == nil {
		return math.Inf(1)
	}
	d.more = d.Site.AppendContacts(d.more[:0], oracle.Pawn(d.Traits.Shape, pos, d.height(row)), reach)
	return oracle.Nearest(d.more).Gap
}

func (d *declared) start(t *Tick) start {
	s := start{pos: t.Before.Pos, vel: t.Before.Vel, mode: t.Before.Mode, base: d.baseOf(t.Before)}
	for i := range t.Events {
		switch e := &t.Events[i]; {
		case e.Kind == sim.Teleport:
			if s.pos, s.base, s.placed = e.Vector, nil, true; s.mode != sim.Flying {
				s.mode = d.modeAt(s.pos, s.vel, t)
			}
			if s.mode == sim.Walking {
				s.base = d.baseOf(t.Row)
			}
			s.settles = s.vel.Z < 0 && d.gapAt(s.pos, t.Before, d.Hover) < d.Hover
		case e.Kind == sim.Impulse:
			if s.vel, s.kick = s.vel.Add(e.Vector), s.kick.Add(e.Vector); s.mode == sim.Walking {
				s.leave(sim.Falling)
			}
		case e.Kind == sim.Fly && e.Value != 0:
			s.leave(sim.Flying)
		case e.Kind == sim.Fly && s.mode == sim.Flying:
			s.mode = sim.Falling
		default:
			continue
		}
		s.event = t.Events[i].Kind
	}
	return s
}

func (s *start) leave(mode sim.Mode) {
	if s.mode = mode; s.base != nil {
		s.base, s.left, s.leftAt = nil, s.base, s.pos
	}
}

// modeAt returns the mode that fits a place to which the pawn is teleported.
func (d *declared) modeAt(pos, vel geom.Vec3, t *Tick) sim.Mode {
	if d.immersion(pos.AddScaled(up, d.height(t.Before)/2), boxTime(t.Before)).margin() > 0 {
		return sim.Swimming
	}
	if d.Site != nil && vel.Z <= 0 {
		d.more = d.Site.AppendContacts(d.more[:0], oracle.Pawn(d.Traits.Shape, pos, d.height(t.Before)), d.Traits.FloorGap)
		if c := oracle.Nearest(d.more); c.Face != nil && c.Normal.Z >= d.WalkableZ {
			return sim.Walking
		}
	}
	return sim.Falling
}

// surfaceDepth is how far, in centimetres, a swimmer's centre may be under the surface for a press to be sure to jump.
const surfaceDepth = 0.75

// press works out whether the tick begins with a jump.
func (d *declared) press(t *Tick, s *start) {
	if !t.Row.Input.Jump || d.knowsJump && d.jumpHeld || t.Dt == 0 || d.Traits.JumpSpeed == 0 {
		return
	}
	switch s.mode {
	case sim.Walking:
		s.mayJump, s.jumps = true, d.knowsJump && !s.placed
	case sim.Swimming:
		at := d.immersion(s.pos.AddScaled(up, d.height(t.Before)/2), boxTime(t.Before))
		s.mayJump = at.depth < d.Hover
		s.jumps = d.knowsJump && !s.placed && at.depth < surfaceDepth && at.depth > 0 && t.Row.Height == t.Before.Height
	case sim.Falling:
		s.mayJump = s.placed
	}
	d.verdicts[Jump].Judged = d.verdicts[Jump].Judged || s.mayJump
}

// stanceFactor is the share of speed that the walk key and a crouch leave.
func (d *declared) stanceFactor(walkKey, crouched bool) float64 {
	factor := 1.0
	if walkKey {
		factor = d.Traits.Handling.WalkFactor
	}
	if crouched {
		factor = min(factor, d.Traits.Handling.CrouchFactor)
	}
	return factor
}

// isCrouched also goes by the key, since a pawn as short as its width is no shorter for crouching.
func (d *declared) isCrouched(row *sim.Row) bool { return d.crouched(row) || row.Input.Crouch }

// findDrives lists what may have scaled the input during the tick, the likeliest first.
func (d *declared) findDrives(t *Tick) {
	row, buff := t.Row, d.effects.buff
	stance := d.stanceFactor(row.Input.Walk, d.isCrouched(row))
	scale := (1 - d.effects.penalty) * stance
	switch d.drives = d.drives[:0]; {
	case !t.Whole:
		d.guessDrives(t)
	case buff.Duration > 0:
		d.drives = append(d.drives, drive{scale * buff.Acceleration, scale * buff.Speed})
		if buff.Duration < t.Dt {
			// The speed that it gains at one's acceleration may be kept under the other's cap.
			d.drives = append(d.drives, drive{scale, scale}, drive{scale * buff.Acceleration, scale}, drive{scale, scale * buff.Speed})
		}
	default:
		d.drives = append(d.drives, drive{scale, scale})
	}
	// It may have got room to stand at any moment.
	if d.crouched(t.Before) && !d.isCrouched(row) && stance > 0 {
		low := d.stanceFactor(row.Input.Walk, true) / stance
		for _, full := range d.drives {
			d.drives = append(d.drives, drive{full.acceleration * low, full.speed * low})
		}
	}
}

// guessDrives goes by the row's cap. A client doesn't tell when it learns of a buff, so any so far may be running.
func (d *declared) guessDrives(t *Tick) {
	top := d.law.topSpeed(t.Row.Mode)
	d.buffs = d.buffsBy(d.buffs[:0], t.Row.Time)
	if d.effects.touched {
		d.buffs = append(d.buffs, d.effects.buff)
	}
	if !t.Row.Has.All(sim.HasCap) || top == 0 || len(d.buffs) == 0 && t.Row.Cap > top*(1+1e-9) {
		return
	}
	scale := t.Row.Cap / top
	d.drives = append(d.drives, drive{scale, scale})
	for _, b := range d.buffs {
		if b.Speed > 0 {
			d.drives = append(d.drives, drive{scale * b.Acceleration / b.Speed, scale})
		}
		if t.Before.Cap != t.Row.Cap || t.Before.Mode != t.Row.Mode || !t.Steady {
			d.drives = append(d.drives, drive{scale * b.Acceleration, scale * b.Speed}, drive{scale * b.Acceleration, scale})
		}
	}
}

func (d *declared) wishIn(mode sim.Mode, in *sim.Input) geom.Vec3 {
	if w := &d.wish; mode != w.mode || in.Yaw != w.input.Yaw || in.Pitch != w.input.Pitch || in.Forward != w.input.Forward || in.Right != w.input.Right {
		w.input, w.mode, w.way = *in, mode, wishIn(mode, in)
	}
	return d.wish.way
}

// Differences under these, in cm/s and cm, are rounding.
const speedRounding, placeRounding = 0.02, 0.002

// isAsPredicted is the short way for nearly all rows: one mode, a still floor or none, and nothing in the way.
func (d *declared) isAsPredicted(t *Tick, s *start) bool {
	row := t.Row
	if s.mode != row.Mode || s.jumps || s.base != nil || s.left != nil || t.Dt == 0 {
		return false
	}
	o := outcome{vel: s.vel}
	g := leg{mode: s.mode, wish: d.wishIn(s.mode, &row.Input), drive: d.drives[0]}
	if s.mode != sim.Walking || o.vel != (geom.Vec3{}) || g.wish != (geom.Vec3{}) {
		g.steps = d.law.substeps(t.Dt, row.Ran)
		g.h = t.Dt.Seconds() / float64(g.steps)
		o = d.law.advance(o, &g)
	}
	vel, move := row.Vel.Sub(o.vel), row.Pos.Sub(s.pos).Sub(o.move)
	if s.mode == sim.Walking {
		move.Z = 0
	}
	return math.Max(vel.Dot(vel)/(speedRounding*speedRounding), move.Dot(move)/(placeRounding*placeRounding)) <= 1
}
