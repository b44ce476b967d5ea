package main

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed peers
var peerSources embed.FS

// contestant is a command that takes a workload file as its last argument, and prints a result.
type contestant struct {
	name    string
	command []string
}

type result struct {
	seconds, metres, grounded float64
	allocations               string
}

// buildContestants returns retick, then the peers that were asked for.
func buildContestants(o options, dir string) ([]contestant, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, peerSources); err != nil {
		return nil, err
	}
	contestants := []contestant{{"retick", []string{self, "-play"}}}
	for _, peer := range []struct {
		name, prefix string
		flags        []string
	}{
		{"jolt", o.jolt, joltFlags},
		{"bullet", o.bullet, []string{"-I" + o.bullet + "/include/bullet", "-lBulletDynamics", "-lBulletCollision", "-lLinearMath"}},
	} {
		if peer.prefix == "" {
			continue
		}
		binary, lib := filepath.Join(dir, peer.name), filepath.Join(peer.prefix, "lib")
		args := []string{
			filepath.Join(dir, "peers", peer.name+".cpp"), "-o", binary, "-std=c++17", "-O2", "-DNDEBUG",
			"-I" + filepath.Join(peer.prefix, "include"), "-L" + lib, "-Wl,-rpath," + lib,
		}
		if out, err := exec.Command("g++", append(args, peer.flags...)...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building the %s peer: %w\n%s", peer.name, err, out)
		}
		contestants = append(contestants, contestant{peer.name, []string{binary}})
	}
	return contestants, nil
}

// joltFlags must match those that the library was built with. These are conda-forge's, for Jolt 5.5 on x86-64.
var joltFlags = []string{
	"-DJPH_SHARED_LIBRARY", "-DJPH_CROSS_PLATFORM_DETERMINISTIC",
	"-DJPH_OBJECT_STREAM", "-mavx2", "-mbmi", "-mpopcnt", "-mlzcnt", "-mf16c", "-pthread", "-lJolt",
}

// race returns each contestant's quickest run.
func race(contestants []contestant, workload string, rounds int) ([]result, error) {
	best := make([]result, len(contestants))
	for round := range rounds {
		for i, c := range contestants {
			r, err := c.run(workload)
			if err != nil {
				return nil, fmt.Errorf("running %s: %w", c.name, err)
			}
			if round == 0 || r.seconds < best[i].seconds {
				best[i] = r
			}
		}
	}
	return best, nil
}

func (c contestant) run(workload string) (r result, err error) {
	cmd := exec.Command(c.command[0], c.command[1:]...)
	cmd.Args, cmd.Stderr = append(cmd.Args, workload), os.Stderr
	out, err := cmd.Output()
	if err == nil {
		_, err = fmt.Sscan(string(out), &r.seconds, &r.metres, &r.grounded, &r.allocations)
	}
	return r, err
}
