package browsertest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"github.com/retick/retick/internal/child"
)

// quietFirefox turns off all that Firefox would fetch of its own accord, and lets it draw with no GPU.
const quietFirefox = `
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.trr.mode", 5);
user_pref("app.normandy.enabled", false);
user_pref("app.update.auto", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("webgl.force-enabled", true);
`

// origin is what the connection says that it comes from, which Firefox must be told to allow.
const origin = "http://127.0.0.1"

// firefox speaks WebDriver BiDi.
type firefox struct {
	socket  *websocket.Conn
	replies chan message
	lastID  int
	tab     string
}

// message is a reply or an event.
type message struct {
	ID             int
	Error, Message string
	Result         json.RawMessage
	Method         string
	Params         struct {
		Text    string
		Request struct{ URL string }
	}
}

// object is a part of a command.
type object = map[string]any

// Firefox starts that browser, until the test ends.
func Firefox(t testing.TB) *Browser {
	t.Helper()
	program, profile := find(t, "firefox", "firefox-esr"), t.TempDir()
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(quietFirefox), 0o666))
	ctx, kill := context.WithCancel(context.WithoutCancel(t.Context()))
	cmd := child.Command(ctx, program, "--headless", "--no-remote", "--profile", profile,
		"--remote-debugging-port", "0", "--remote-allow-origins", origin, "about:blank")
	cmd.Env = append(os.Environ(), "HOME="+profile, "MOZ_REMOTE_SETTINGS_DEVTOOLS=1", "MOZ_CRASHREPORTER_DISABLE=1")
	t.Cleanup(func() {
		kill()
		_ = cmd.Wait() // it was killed
	})
	must(t, cmd.Start())
	socket, err := dialFirefox(profile)
	must(t, err)
	t.Cleanup(func() { socket.Close() })
	f := &firefox{socket: socket, replies: make(chan message, 1)}
	b := &Browser{driver: f}
	go f.listen(b)
	var tab struct{ Context string }
	must(t, f.call("session.new", object{"capabilities": object{}}, nil))
	must(t, f.call("browsingContext.create", object{"type": "tab"}, &tab))
	f.tab = tab.Context
	must(t, f.call("session.subscribe", object{"events": []string{"log.entryAdded", "network.beforeRequestSent"}, "contexts": []string{f.tab}}, nil))
	b.Resize(t, 1440, 900)
	return b
}

// dialFirefox waits for the browser to say, in its profile, which port it has taken.
func dialFirefox(profile string) (*websocket.Conn, error) {
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp); time.Sleep(100 * time.Millisecond) {
		var server struct {
			Port int `json:"ws_port"`
		}
		if text, err := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json")); err == nil && json.Unmarshal(text, &server) == nil {
			return websocket.Dial(fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port), "", origin)
		}
	}
	return nil, errors.New("the browser didn't start")
}

func (f *firefox) listen(b *Browser) {
	defer close(f.replies)
	for {
		var m message
		if websocket.JSON.Receive(f.socket, &m) != nil {
			return
		}
		switch m.Method {
		case "":
			f.replies <- m
		case "log.entryAdded":
			b.fault(m.Params.Text)
		default:
			b.requested(m.Params.Request.URL)
		}
	}
}

// call runs a command, and reads its result into the value that result points to, unless that is nil.
func (f *firefox) call(method string, params object, result any) error {
	f.lastID++
	if err := websocket.JSON.Send(f.socket, object{"id": f.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	select {
	case reply := <-f.replies:
		if reply.ID != f.lastID || reply.Error != "" {
			return fmt.Errorf("%s failed: %s %s", method, reply.Error, reply.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(reply.Result, result)
	case <-time.After(patience):
		return fmt.Errorf("%s got no reply", method)
	}
}

func (f *firefox) navigate(address string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": address, "wait": "complete"}, nil)
}

func (f *firefox) evaluate(expression string) (string, error) {
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.tab}, "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		err = errors.New(reply.ExceptionDetails.Text)
	}
	return reply.Result.Value, err
}

func (f *firefox) perform(device string, actions []object) error {
	return f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f *firefox) press(keys string) error {
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform("key", actions)
}

func (f *firefox) drag(button int, from, to [2]int) error {
	return f.perform("pointer", []object{
		{"type": "pointerMove", "x": from[0], "y": from[1]}, {"type": "pointerDown", "button": button},
		{"type": "pointerMove", "x": to[0], "y": to[1]}, {"type": "pointerUp", "button": button},
	})
}

func (f *firefox) resize(width, height int) error {
	return f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": width, "height": height}}, nil)
}

func (f *firefox) screenshot() ([]byte, error) {
	var reply struct{ Data []byte }
	err := f.call("browsingContext.captureScreenshot", object{"context": f.tab}, &reply)
	return reply.Data, err
}
