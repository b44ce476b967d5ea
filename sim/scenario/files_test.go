package scenario

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/sim"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTheNearestEncodingApplies(t *testing.T) {
	const (
		level  = "[[mesh]]\nfile = 'm.obj'\ninclude = ['пол']\n"
		player = "[[player]]\nname = 'a'\ninput = 'in.csv'\n"
	)
	// The input is in an encoding that nothing could guess, and its no-break space is another letter in any other.
	dir := folderWith(t, map[string]string{
		"m.obj": "o \xaf\xae\xab\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3", "in.csv": "time,forward\n0,1\xff\n",
	})
	for _, c := range []struct{ flag, text, fault string }{
		{"cp866", level + player, ""},
		{"", "encoding = 'cp866'\n" + level + player, ""},
		{"gbk", level + "encoding = 'cp866'\n" + player + "encoding = 'cp866'\n", ""},
		{"cp866", strings.Replace(level, "пол", "\xaf\xae\xab", 1) + player, ""},
		{"", level + player, "matches no name"},
		{"", player + "encoding = 'cp866'\n" + strings.Replace(player, "'a'", "'b'", 1), "in.csv:2"},
		{"", "encoding = 'morse'\n", `"morse" is not an encoding`},
	} {
		path := filepath.Join(dir, "s.toml")
		if err := os.WriteFile(path, []byte("seconds = 1\n"+c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Loader{Encoding: c.flag}.Load(path, fullGame())
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%q with %q: got %v, want %q", c.text, c.flag, err, c.fault)
		}
	}
}

// rawCapture is a pcap of 50 beats each way between the ports 50000 and 7777, of which the server's tenth is missing.
func rawCapture() string {
	data := []byte("\xd4\xc3\xb2\xa1\x02\x00\x04\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x65\x00\x00\x00")
	for i := range uint32(100) {
		ports := [2]string{"\xc3\x50\x1e\x61", "\x1e\x61\xc3\x50"}[i%2]
		if i == 19 {
			continue
		}
		for _, word := range []uint32{0, i * 10_000, 28, 28} {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
		data = append(data, "\x45\x00\x00\x1c\x00\x00\x00\x00\x40\x11\x00\x00\x7f\x00\x00\x01\x7f\x00\x00\x01"+ports+"\x00\x08\x00\x00"...)
	}
	return string(data)
}

func TestFilesAreSavedAsTheyWereNamed(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"m.obj": "o a\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\no b\nf 3 2 1", "c.pcap": rawCapture(),
		"s.toml": `seconds = 1
mesh = [{file = "m.obj", engine = "unreal", exclude = ["b"]}, {file = "m.obj", engine = "unreal", scale = 100}]
player = [{name = "a", link = {trace = "c.pcap"}}, {name = "b", link = {trace = {file = "c.pcap", flow = "50000"}}}]`,
	})
	path := filepath.Join(dir, "s.toml")
	for range 2 {
		sc, err := Load(path, fullGame())
		if err != nil {
			t.Fatal(err)
		}
		if m := sc.Level.Meshes; len(m[0].Triangles) != 1 || m[0].Triangles[0][1].X != 1 || m[1].Triangles[0][1].X != 100 || m[0].File == "" {
			t.Errorf("the meshes are %+v", m)
		}
		lost := func(c sim.Channel) bool {
			return c.Trace.Probes[9].Lost && (c.Trace.Period-time.Second).Abs() < time.Millisecond
		}
		if a, b := sc.Players[0].Link, sc.Players[1].Link; lost(a.Up) || !lost(a.Down) || !lost(b.Up) || lost(b.Down) || a.Up.Trace.File == "" {
			t.Errorf("the loss is in the wrong direction: %+v, %+v", a, b)
		}
		if err := Save(path, sc, fullGame()); err != nil {
			t.Fatal(err)
		}
	}
}
