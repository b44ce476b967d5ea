//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// block is a fenced block of a page, with the heading that it stands under and the file that its fence names, if any.
type block struct{ section, language, file, text string }

var headingOrBlock = regexp.MustCompile("(?ms)^#+ ([^\n]*)$|^```(\\w*) ?([^\n]*)\n(.*?)^```")

func blocksOf(t *testing.T, page string) (blocks []block) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../../..", page))
	if err != nil {
		t.Fatal(err)
	}
	section := ""
	for _, m := range headingOrBlock.FindAllStringSubmatch(string(text), -1) {
		if m[1] != "" {
			section = m[1]
		} else {
			blocks = append(blocks, block{section, m[2], m[3], m[4]})
		}
	}
	return blocks
}

// reader does what a page says, in a folder of its own. TestMain has put retick on the path.
type reader struct {
	t   *testing.T
	dir string
	env []string
}

func newReader(t *testing.T) *reader { return &reader{t, t.TempDir(), os.Environ()} }

func (r *reader) follow(b block) {
	r.t.Helper()
	switch b.language {
	case "sh":
		r.run(b.text, nil)
	case "console":
		for _, step := range strings.Split("\n"+b.text, "\n$ ")[1:] {
			lines := strings.Split(strings.TrimSpace(step), "\n")
			r.run(lines[0], lines[1:])
		}
	case "toml":
		r.write(b.file, b.text)
	case "diff":
		r.patch(b.file, b.text)
	default:
		r.t.Fatalf("there is no way to follow a block in %q", b.language)
	}
}

// run looks for each line that the page shows, in which "..." stands for any text. Only a command that is shown to fail may.
func (r *reader) run(script string, shown []string) {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = r.dir, r.env
	output, err := cmd.CombinedOutput()
	mayFail := len(shown) > 0 && strings.HasPrefix(shown[0], "FAIL ")
	if err != nil && (!mayFail || cmd.ProcessState.ExitCode() != 1) {
		r.t.Fatalf("$ %s\n%s%v", script, output, err)
	}
	for _, line := range shown {
		if !regexp.MustCompile("(?m)^" + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + "$").Match(output) {
			r.t.Errorf("$ %s\n%slacks the line %q", script, output, line)
		}
	}
}

func (r *reader) write(file, text string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.dir, file), []byte(text), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

// patch applies a diff of one line.
func (r *reader) patch(file, diff string) {
	r.t.Helper()
	before, after, _ := strings.Cut(strings.TrimSpace(diff)[1:], "\n+")
	text, err := os.ReadFile(filepath.Join(r.dir, file))
	if err != nil || strings.Count(string(text), before) != 1 {
		r.t.Fatalf("%s must have the line %q once (%v)", file, before, err)
	}
	r.write(file, strings.Replace(string(text), before, after, 1))
}

// installSection is left to the long tests.
const installSection = "Install"

func TestTheREADME(t *testing.T) {
	r, followed := newReader(t), 0
	for _, b := range blocksOf(t, "README.md") {
		if b.section != installSection {
			r.follow(b)
			followed++
		}
	}
	if followed == 0 {
		t.Error("no commands to run")
	}
}
