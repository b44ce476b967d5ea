package job

import "github.com/retick/retick/props/profile"

// ProfileOptions adjusts the measuring of a game.
type ProfileOptions struct {
	// Dir is a corpus. Empty means the present folder.
	Dir string
	// Update writes its profile.toml. The comments, waivers and gaps of an older one stay.
	Update bool
	// Set has overrides of the tuning, as "tuning.NAME=VALUE".
	Set []string
}

// Profiled is what a game was measured to do.
type Profiled struct {
	profile.Measurement
	// File is the profile that it was compared with, or that was Written. It is empty if there is none.
	File    string
	Written bool
	// Drift has the figures that differ from that file, as it was.
	Drift []profile.Change
}
