package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```(\\w*)[^\n]*\n(.*?)^ *```")
	codeSpan  = regexp.MustCompile("`([^`]+)`")
	linkTo    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
	// commandLine matches retick, or the examples' own build of it, where a shell would take it for a command.
	commandLine = regexp.MustCompile(`(?m)(?:^\s*(?:\$ |- run: |run: )?|&& )(?:retick|movetest|go run \./cmd/\w+) (.*)$`)
	shellWord   = regexp.MustCompile(`(?:\$\{\{.*?\}\}|'[^']*'|"[^"]*"|[^\s'"])+`)
	shellMark   = regexp.MustCompile(`^(#|\d?>|<|\||&|;)`)
	// placeholder matches a value that stands for another: a variable, or a name in capitals.
	placeholder = regexp.MustCompile(`\$|…|^[^a-z0-9]+$`)
)

// manual returns the text of every Markdown file of the repository, by path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	const root = "../../.."
	pages := map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case filepath.Ext(path) != ".md":
			return nil
		}
		text, err := os.ReadFile(path)
		pages[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	if err != nil || pages[filepath.Join(root, "README.md")] == "" {
		t.Fatal("no README:", err)
	}
	return pages
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (slugs []string) {
	for _, h := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return slugs
}

func TestTheManualsLinksResolve(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(page, ""), "")
		for _, link := range linkTo.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link[1], "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", path, link[1])
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s, which has no such heading", path, link[1])
			}
		}
	}
}

func TestTheManualsCommandsParse(t *testing.T) {
	checked := 0
	check := func(path, text string, whole bool) {
		for _, line := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
			checked++
			if err := parseCommand(line[1], whole); err != nil {
				t.Errorf("%s: %s: %v", path, strings.TrimSpace(line[0]), err)
			}
		}
	}
	for path, page := range manual(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
			if slices.Contains([]string{"sh", "console", "yaml"}, block[1]) {
				check(path, block[2], true)
			}
		}
		for _, span := range codeSpan.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			check(path, strings.ReplaceAll(span[1], "\n", " "), false)
		}
	}
	if checked < len(newRoot().Commands()) {
		t.Errorf("found only %d command lines", checked)
	}
}

func TestWrongCommandsDoNotParse(t *testing.T) {
	for _, line := range []string{"tset corpus", "test --updat", "test a b", "fuzz --cases many", "bisect x.toml", "--mover"} {
		if parseCommand(line, true) == nil {
			t.Errorf("retick %s parses", line)
		}
	}
}

// parseCommand reads arguments as the program would, and runs nothing. A line that is not whole, as in a sentence, may
// leave out what the command needs.
func parseCommand(line string, whole bool) error {
	var args []string
	for _, word := range shellWord.FindAllString(line, -1) {
		if shellMark.MatchString(word) {
			break
		}
		args = append(args, strings.Trim(word, `'"`))
	}
	root := newRoot()
	root.InitDefaultHelpCmd()
	cmd, args, err := root.Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag() // which also adds the flags of every command
	flags := cmd.Flags()
	err = flags.ParseAll(args, func(f *pflag.Flag, value string) error {
		if f.Changed = true; placeholder.MatchString(value) {
			return nil
		}
		if err := f.Value.Set(value); err != nil {
			return fmt.Errorf("--%s: %w", f.Name, err)
		}
		return nil
	})
	if _, lacksValue := errors.AsType[*pflag.ValueRequiredError](err); lacksValue && !whole {
		return nil
	}
	if err != nil || !whole || flags.Changed("help") {
		return err
	}
	return errors.Join(cmd.ValidateArgs(flags.Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}
