package planted

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"
)

// Task is what a probe is asked to do.
type Task string

// The tasks.
const (
	Search Task = "search" // fuzz until a finding that the sound build doesn't share
	Judge  Task = "judge"  // list the rules that a scenario breaks
	Digest Task = "digest" // hash the rows of each case
)

// Request is a probe's one argument, as JSON.
type Request struct {
	Task  Task
	Seed  uint64
	Cases int
	// Only names the rules to apply, if not all.
	Only          []string
	Shrink, Steer bool
	// Sound is the probe with no bug in it. Without it, every finding counts.
	Sound string
	// File is the scenario that Search writes and Judge reads.
	File string
}

// Reply is what a probe prints, as JSON.
type Reply struct {
	// Cases counts those run, and Shared the ones among them that the sound build fails too.
	Cases, Shared int
	// Signature is empty if nothing was found.
	Signature, Message string
	Shapes             int
	Seconds            float64
	Broken             []string
	Digests            []uint64
	// CPU is the time that the probe took, which Ask fills in.
	CPU time.Duration `json:"-"`
}

// Ask runs a probe.
func Ask(ctx context.Context, probe string, request Request) (reply Reply, err error) {
	argument, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, probe, string(argument))
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return reply, fmt.Errorf("%s: %w\n%.2000s", request.Task, err, &complaint)
	}
	reply.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return reply, json.Unmarshal(output, &reply)
}
