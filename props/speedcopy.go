package props

import (
	"math"

	"github.com/retick/retick/sim"
)

// fastCopy is a client's row that seemed faster than the server's state can have made it.
type fastCopy struct {
	row sim.Row
	// speed is the row's, less what the client's own steps may have added.
	speed float64
}

// wireShare is how much faster than the server's a velocity may be once it has been rounded for the wire.
const wireShare = 1.05

// judgeCopy judges a row whose state was set. On a client it came from the server, so the server's recent rows bound
// its speed.
func (w *speedCap) judgeCopy() {
	server := w.entity.server
	if !w.strict || w.role == sim.Authority || !w.marksCuts || server == nil || !server.row.Has.All(sim.HasVel) || w.diverged {
		w.passOverPath(w.ruleRun)
		return
	}
	row, stepped := w.row, w.dt.Seconds()
	// It may have run off a base that is no longer near, and taken the velocity that the base had by then.
	speed := row.Vel.Flat().Len() - max(0, w.entity.carried.value()-w.surroundings.Speed)
	if c := row.Correction; c != nil {
		// The moves replayed may have been long ones, and have jumped, fallen and ridden anywhere.
		stepped += float64(row.Move-c.Move) * max(w.dt, longSilence/2).Seconds()
		if speed -= w.traits.JumpSpeed; w.boxesMove || !row.Has.All(sim.HasMove) {
			w.passOverPath(w.ruleRun)
			return
		}
	} else if w.role == sim.Simulated && w.dt > 0 && server.hasVel {
		speed = max(speed, (row.Pos.Sub(w.start()).Flat().Len()-w.nudge-w.pushAllowance()-w.catchUp())/stepped)
	}
	w.judged++
	speed -= w.traits.Gravity*stepped + w.surroundings.Speed + w.impulse
	if speed > w.copyLimit() && w.suspect == nil {
		w.suspect = &fastCopy{*row, speed}
	}
}

func (w *speedCap) copyLimit() float64 {
	return math.Max(w.topSpeed(), w.entity.fastest.value())*wireShare + w.tolerance
}

// settleSuspect waits for the server's rows, since a client can hear of a tick before that tick's row comes.
func (w *speedCap) settleSuspect() {
	s := w.suspect
	if s == nil || w.entity.server.row.Time <= s.row.Time {
		return
	}
	if w.suspect = nil; s.speed > w.copyLimit() {
		w.fail(&s.row, tooMuch("faster than the server", "the server's state left it faster than it has been on the server", "speed", w.copyLimit(), s.speed, cmPerSecond))
	}
}
