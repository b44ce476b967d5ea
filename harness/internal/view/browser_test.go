package view

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
)

// browser is a tab of headless Chromium that notes what a page should never do.
type browser struct {
	ctx context.Context

	mu       sync.Mutex
	requests []string
	errors   []string
}

func startBrowser(t testing.TB) *browser {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 {
		t.Skip("the page is not tried in a browser: there is no chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := &browser{ctx: ctx}
	if err := chromedp.Listen(ctx, b.hear); err != nil {
		t.Fatal(err)
	}
	b.do(t, chromedp.EmulateViewport(1440, 900))
	return b
}

func (b *browser) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		b.errors = append(b.errors, e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.errors = append(b.errors, "a call of console."+string(e.Type))
	case *log.EventEntryAdded:
		// Reading the picture back, as the tests do, draws a warning about speed.
		if e.Entry.Level == "error" || strings.Contains(e.Entry.Text, "INVALID_") {
			b.errors = append(b.errors, e.Entry.Text)
		}
	}
}

func (b *browser) do(t testing.TB, actions ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		t.Fatal(err)
	}
}

// open shows a page from disk. When the test ends, the page must have asked for nothing and raised no error.
func (b *browser) open(t testing.TB, p *Page, fragment string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if _, err := p.Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !slices.Equal(b.requests, []string{address}) || len(b.errors) > 0 {
			t.Errorf("the page requested %q, and raised %q", b.requests, b.errors)
		}
		b.requests, b.errors = nil, nil
	})
	b.do(t, chromedp.Navigate(address+fragment))
	b.await(t, `document.body.dataset.ready || document.getElementById("title").textContent.includes("could not")`)
}

func (b *browser) await(t testing.TB, condition string) {
	t.Helper()
	// chromedp's own Poll may still hold the context of the page before.
	for giveUp := time.Now().Add(time.Minute); !evaluate[bool](t, b, "Boolean("+condition+")"); {
		if time.Now().After(giveUp) {
			t.Fatalf("it never came true that %s", condition)
		}
	}
}

func (b *browser) cpuSeconds(t testing.TB) map[string]float64 {
	t.Helper()
	info, err := chromedp.CallBrowser(b.ctx, systeminfo.GetProcessInfo, cdp.Empty{})
	if err != nil {
		t.Fatal(err)
	}
	sums := map[string]float64{}
	for _, process := range info.ProcessInfo {
		sums[process.Type] += process.CPUTime
	}
	return sums
}

// evaluate gives an expression's value once the page has drawn what it was about to.
func evaluate[T any](t testing.TB, b *browser, expression string) T {
	t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("new Promise(requestAnimationFrame).then(() => "+expression+")", chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// shows demands that the text of an element, with its white space made plain, holds each of the phrases.
func (b *browser) shows(t *testing.T, selector string, phrases ...string) {
	t.Helper()
	text := strings.Join(strings.Fields(evaluate[string](t, b, "document.querySelector(`"+selector+"`)?.innerText ?? ''")), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s shows %q, without %q", selector, text, phrase)
		}
	}
}

// pixels counts those of a canvas that pass a test on r, g and b.
func (b *browser) pixels(t *testing.T, canvas, test string) int {
	t.Helper()
	return evaluate[int](t, b, `{
		const from = document.getElementById("`+canvas+`"), copy = new OffscreenCanvas(from.width, from.height).getContext("2d");
		copy.drawImage(from, 0, 0);
		const {data} = copy.getImageData(0, 0, from.width, from.height);
		let count = 0;
		for (let i = 0; i < data.length; i += 4) {
			const r = data[i], g = data[i + 1], b = data[i + 2];
			if (`+test+`) count++;
		}
		return count;
	}`)
}
