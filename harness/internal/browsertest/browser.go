// Package browsertest opens pages from disk in headless Chromium or Firefox, for the tests of those pages. A test fails if
// its page asks for anything but a page, or raises an error. It is skipped if the browser is not on the PATH.
package browsertest

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Keys that type no character, as WebDriver writes them. Any other character is the key that types it.
const (
	Tab    = "\uE004"
	Enter  = "\uE007"
	Escape = "\uE00C"
	End    = "\uE010"
	Home   = "\uE011"
	Left   = "\uE012"
	Down   = "\uE015"
)

// patience is long, since a busy machine draws slowly with no GPU.
const patience = 2 * time.Minute

// driver is one browser's protocol.
type driver interface {
	navigate(address string) error
	// evaluate returns the string that an expression's promise gives.
	evaluate(expression string) (string, error)
	press(keys string) error
	// drag presses a button, 0 for the left and 2 for the right, and lets it go at another place or the same.
	drag(button int, from, to [2]int) error
	resize(width, height int) error
	screenshot() ([]byte, error)
}

// Browser is one tab.
type Browser struct {
	driver driver

	mu sync.Mutex
	// faults are the requests and errors since the last page was opened.
	faults []string
}

func find(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("the page is not tried in a browser: there is no %s on PATH", names[0])
	return ""
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *Browser) fault(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.faults = append(b.faults, text)
}

func (b *Browser) requested(address string) {
	if u, err := url.Parse(address); !strings.HasPrefix(address, "data:") && (err != nil || u.Scheme != "file" || filepath.Ext(u.Path) != ".html") {
		b.fault("a request for " + address)
	}
}

// Open shows a file, and waits until its script has drawn it.
func (b *Browser) Open(t testing.TB, path, fragment string) {
	t.Helper()
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fault := range slices.Compact(b.faults) {
			t.Error("the page made", fault)
		}
		b.faults = nil
	})
	// An address that differs only in its fragment would not load the page again.
	must(t, b.driver.navigate("about:blank"))
	must(t, b.driver.navigate((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()+fragment))
	b.Await(t, "document.body.dataset.ready")
}

// Await waits for a condition, but not once the page has raised an error.
func (b *Browser) Await(t testing.TB, condition string) {
	t.Helper()
	for giveUp := time.Now().Add(patience / 4); ; time.Sleep(20 * time.Millisecond) {
		// The page may be giving way to another.
		value, err := b.driver.evaluate(afterAFrame("Boolean(" + condition + ")"))
		if value == "true" {
			return
		}
		b.mu.Lock()
		faulty := len(b.faults) > 0
		b.mu.Unlock()
		if faulty || time.Now().After(giveUp) {
			t.Fatalf("it never came true that %s: %v", condition, err)
		}
	}
}

func afterAFrame(expression string) string {
	return "new Promise(requestAnimationFrame).then(async () => " + expression + ").then((value) => JSON.stringify(value ?? null))"
}

// Evaluate gives the value of an expression or a block, once the page has drawn what it was about to.
func Evaluate[T any](t testing.TB, b *Browser, expression string) (value T) {
	t.Helper()
	text, err := b.driver.evaluate(afterAFrame(expression))
	if err == nil {
		err = json.Unmarshal([]byte(text), &value)
	}
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Press presses each key in turn.
func (b *Browser) Press(t testing.TB, keys string) {
	t.Helper()
	must(t, b.driver.press(keys))
}

// TabTo presses Tab until the focus is on an element that matches a selector.
func (b *Browser) TabTo(t testing.TB, selector string) {
	t.Helper()
	const most = 60
	for range most {
		if Evaluate[bool](t, b, fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
			return
		}
		b.Press(t, Tab)
	}
	t.Fatalf("Tab doesn't reach %s", selector)
}

// Drag presses a button of the mouse, 0 for the left and 2 for the right, and lets it go at another pixel or the same.
func (b *Browser) Drag(t testing.TB, button int, from, to [2]int) {
	t.Helper()
	must(t, b.driver.drag(button, from, to))
}

// Resize sets the size of the page's window.
func (b *Browser) Resize(t testing.TB, width, height int) {
	t.Helper()
	must(t, b.driver.resize(width, height))
}

// Texts returns the text of each element that matches a selector and is not hidden, with its white space made plain.
func (b *Browser) Texts(t testing.TB, selector string) []string {
	t.Helper()
	return Evaluate[[]string](t, b, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => !e.closest("[hidden]"))
		.map((e) => (e.innerText || [...e.childNodes].map((n) => n.textContent).join(" ")).replace(/\s+/g, " ").trim())`, selector))
}

// Shows demands that the first element that matches a selector holds each of the phrases.
func (b *Browser) Shows(t testing.TB, selector string, phrases ...string) {
	t.Helper()
	text := append(b.Texts(t, selector), "")[0]
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s shows %q, without %q", selector, text, phrase)
		}
	}
}

// Fits demands that the page needs no scrolling sideways, and that the elements which match a selector are within it.
func (b *Browser) Fits(t testing.TB, selector string) {
	t.Helper()
	cut := Evaluate[[]string](t, b, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => {
		const {left, right} = e.getBoundingClientRect();
		return left < 0 || right > innerWidth;
	}).map((e) => e.outerHTML.slice(0, 60)).concat(document.documentElement.scrollWidth > innerWidth ? ["the page"] : [])`, selector))
	if len(cut) > 0 {
		t.Errorf("wider than the window: %q", cut)
	}
}

// Pixels counts those of a canvas or an image that pass a test on r, g, b, x and y, of which the last two go from 0 to 1.
func (b *Browser) Pixels(t testing.TB, selector, test string) int {
	t.Helper()
	return Evaluate[int](t, b, fmt.Sprintf(`{
		const from = document.querySelector(%q);
		await from.decode?.();
		const [width, height] = [from.naturalWidth ?? from.width, from.naturalHeight ?? from.height];
		const copy = new OffscreenCanvas(width, height).getContext("2d");
		copy.drawImage(from, 0, 0);
		const {data} = copy.getImageData(0, 0, width, height);
		let count = 0;
		for (let i = 0; i < width * height; i++) {
			const r = data[4 * i], g = data[4 * i + 1], b = data[4 * i + 2], x = (i %% width) / width, y = i / width / height;
			if (%s) count++;
		}
		return count;
	}`, selector, test))
}

// Screenshot saves what the window shows in the test's folder of artifacts, which go test -artifacts keeps.
func (b *Browser) Screenshot(t testing.TB, name string) {
	t.Helper()
	Evaluate[bool](t, b, "true")
	picture, err := b.driver.screenshot()
	must(t, err)
	must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+".png"), picture, 0o666))
}
