//go:build unix && long

package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

func TestLongTutorial(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip(err)
	}
	r := newReader(t)
	for _, b := range blocksOf(t, "docs/tutorial.md") {
		r.follow(b)
	}
	r.run("retick test --mover 'node mover.mjs'", []string{"ok   corpus/diff-..."})
}

// installBlock returns the README's commands that start with these words.
func installBlock(t *testing.T, start string) string {
	t.Helper()
	blocks := slices.DeleteFunc(blocksOf(t, "README.md"), func(b block) bool { return b.section != installSection })
	i := slices.IndexFunc(blocks, func(b block) bool { return strings.HasPrefix(b.text, start) })
	if i < 0 || len(blocks) != 2 {
		t.Fatalf("want two ways to install, one of them with %s; got %v", start, blocks)
	}
	return blocks[i].text
}

// TestLongInstallWithGo serves this checkout as the module's latest version, and its dependencies from the module cache.
func TestLongInstallWithGo(t *testing.T) {
	version := module.Version{Path: "github.com/retick/retick", Version: "v0.0.1"}
	var packed bytes.Buffer
	if err := zip.CreateFromDir(&packed, version, "../../.."); err != nil {
		t.Fatal(err)
	}
	goMod, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	r, served := newReader(t), "proxy/"+version.Path+"/@v/"
	r.run("mkdir -p "+served, nil)
	r.write(served+"list", "v0.0.1\n")
	r.write(served+"v0.0.1.info", `{"Version": "v0.0.1"}`)
	r.write(served+"v0.0.1.mod", string(goMod))
	r.write(served+"v0.0.1.zip", packed.String())
	r.env = append(r.env, "GOPROXY=file://"+r.dir+"/proxy,file://"+string(bytes.TrimSpace(cache))+"/cache/download",
		"GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=none", "GOFLAGS=-modcacherw -trimpath", "GOMODCACHE="+r.dir+"/modules", "GOBIN="+r.dir+"/bin")
	r.run(installBlock(t, "go install"), nil)
	r.run("bin/retick version", []string{"...v0.0.1..."})
}

func TestLongInstallWithoutGo(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the README shows the archive for linux/amd64")
	}
	release, err := filepath.Abs("../../../.ci/release")
	if err != nil {
		t.Fatal(err)
	}
	r := newReader(t)
	r.run(release+" . linux/amd64", nil)
	r.run(installBlock(t, "sha256sum")+"command -v retick\nretick demo", []string{".../retick/retick", "FAIL demo/stairs ..."})
}
