package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

// GitHub shows ten errors of a step, and cuts a message off at 4,096 characters.
const maxAnnotations, maxAnnotation = 10, 4_000

// UnderActions reports whether this is a step of a GitHub Actions job.
func UnderActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// isStepSummary reports whether a path is that of the step's own summary, to which every command of the step adds.
func isStepSummary(path string) bool { return path == os.Getenv("GITHUB_STEP_SUMMARY") }

// CheckSummary returns why a summary must not be written to a path, or nil.
func CheckSummary(path string, inputs ...string) error {
	if isStepSummary(path) {
		return nil
	}
	return output.Summary.Check("--summary", path, inputs...)
}

// SaveSummary replaces a file with the job's Markdown, or adds that to the summary of a GitHub Actions step.
func (j *Job) SaveSummary(path string) error {
	if !isStepSummary(path) {
		return atomicfile.WriteBytes(path, []byte(j.Markdown()))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, "\n"+j.Markdown())
	return errors.Join(err, file.Close())
}

// Annotations returns workflow commands that put each failed case's first finding on its scenario's line, and then the
// other findings, as far as GitHub shows them.
func (j *Job) Annotations() string {
	var first, rest []Failure
	for _, failures := range j.byCase() {
		first, rest = append(first, failures[0]), append(rest, failures[1:]...)
	}
	var lines []string
	for _, c := range j.Broken[:min(len(j.Broken), maxAnnotations)] {
		lines = append(lines, annotation(fileOf(c.Case), 1, c.Case+" could not be run", c.Error))
	}
	failures := slices.Concat(first, rest)
	for _, f := range failures[:min(len(failures), maxAnnotations-len(lines))] {
		file, line := placeOf(f.Finding)
		lines = append(lines, annotation(file, line, f.Headline(), strings.TrimSpace(f.Text())))
	}
	if left := len(j.Broken) + len(failures) - len(lines); left > 0 {
		lines = append(lines, fmt.Sprintf("::notice title=retick::Not annotated: %s. The job's log has them.\n", finding.Count(left, "more finding")))
	}
	return strings.Join(lines, "")
}

var (
	asData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	asProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func annotation(file string, line int, title, message string) string {
	if root := os.Getenv("GITHUB_WORKSPACE"); root != "" {
		absolute, _ := filepath.Abs(file) // an empty one is no local path
		if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	return fmt.Sprintf("::error file=%s,line=%d,title=%s::%s\n", asProperty.Replace(filepath.ToSlash(file)), line,
		asProperty.Replace(oneLine(title)), asData.Replace(clip(finding.Printable(message), maxAnnotation)))
}

// fileOf returns the path of a case. A corpus names its scenarios without their extension.
func fileOf(name string) string {
	if _, err := os.Stat(name + ".toml"); err == nil {
		return name + ".toml"
	}
	return name
}

var expectationLine = regexp.MustCompile(`^the expectation at line (\d+):`)

// placeOf returns where a finding belongs: at its expectation, at its entity's name, at its key of a profile, or else at
// the top of the file.
func placeOf(f finding.Finding) (file string, line int) {
	file = fileOf(f.Case)
	if match := expectationLine.FindStringSubmatch(f.Message); match != nil && f.Rule == sim.RuleExpect {
		if source.IsRecordingFile(file) {
			file = source.SideFile(file)
		}
		line, _ = strconv.Atoi(match[1])
		return file, max(1, line)
	}
	key := `\bname\s*=\s*["']` + regexp.QuoteMeta(f.Entity) + `["']`
	if f.Rule == source.ProfileRule {
		key = `^\s*` + regexp.QuoteMeta(f.Kind) + `\s*=`
	}
	pattern, err := regexp.Compile(key)
	if err != nil {
		return file, 1
	}
	return file, 1 + max(0, slices.IndexFunc(strings.Split(scenarioText(file), "\n"), pattern.MatchString))
}

// scenarioText returns "" for a recording, and for a file that is missing or too long to show.
func scenarioText(file string) string {
	const longest = 1 << 20
	if source.KindOf(file) != source.Scenario {
		return ""
	}
	text, _ := textfile.Read(file, longest)
	return string(text)
}

var commandStart = regexp.MustCompile(`(?m)^[\s\p{Z}]*::|##\[`)

// Inert returns text in which the runner of GitHub Actions finds no workflow command, whatever names a game or a file has
// put there.
func Inert(text string) string {
	return commandStart.ReplaceAllStringFunc(text, func(start string) string {
		return start[:len(start)-1] + " " + start[len(start)-1:]
	})
}
