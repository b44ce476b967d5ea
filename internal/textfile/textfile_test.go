package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func asUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEverySavingGivesTheSameText(t *testing.T) {
	const want = "time,name\n\n1,Zoë 🙂\n"
	windows := strings.ReplaceAll(want, "\n", "\r\n")
	for name, saved := range map[string]string{
		"plain": want, "crlf": windows, "cr": strings.ReplaceAll(want, "\n", "\r"), "bom": "\ufeff" + windows,
		"le": asUTF16(windows, binary.LittleEndian), "le with bom": asUTF16("\ufeff"+windows, binary.LittleEndian),
		"be": asUTF16(windows, binary.BigEndian), "be with bom": asUTF16("\ufeff"+want, binary.BigEndian),
	} {
		streamed, err := io.ReadAll(iotest.OneByteReader(Decode(strings.NewReader(saved))))
		if whole := Clean([]byte(saved)); err != nil || string(streamed) != want || string(whole) != want {
			t.Errorf("%s: streamed %q, whole %q, error %v", name, streamed, whole, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "five")
	if err := os.WriteFile(file, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := Read(file, 5); err != nil || string(text) != "12345" {
		t.Errorf("at the limit: %q, %v", text, err)
	}
	for path, want := range map[string]string{file: "the limit is 4", dir: "is a folder"} {
		if _, err := Read(path, 4); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Open(file + "-missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestLongLineHasItsNumber(t *testing.T) {
	lines := NewLines(strings.NewReader("a\n"+strings.Repeat("b", MaxLine+1)), "f")
	if !lines.Next() || lines.Next() || !strings.HasPrefix(lines.Err().Error(), "f:2: the line is longer") {
		t.Errorf("got %v", lines.Err())
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("a\r\r\nb"))
	f.Fuzz(func(t *testing.T, data []byte) {
		streamed, err := io.ReadAll(iotest.OneByteReader(Decode(bytes.NewReader(data))))
		if err != nil || !bytes.Equal(streamed, Clean(data)) || bytes.ContainsRune(streamed, '\r') {
			t.Fatalf("streamed %q, whole %q, error %v", streamed, Clean(data), err)
		}
	})
}

func TestAMarkOrElseTheEncoding(t *testing.T) {
	for _, c := range []struct{ encoding, saved, want string }{
		{"cp866", "\xac\xe1", "мс"},
		{"GBK", "\xca\xb1", "时"},
		{"utf-16le", "\xf6\x65", "时"},
		{"windows-1252", "Zo\xeb\r\n", "Zoë\n"},
		{"windows-1252", "\ufeffZoë", "Zoë"},
		{"", "Zoë", "Zoë"},
	} {
		e, err := EncodingOf(c.encoding)
		if got := e.Clean([]byte(c.saved)); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, error %v, want %q", c.encoding, got, err, c.want)
		}
	}
	if _, err := EncodingOf("klingon"); err == nil || !strings.Contains(err.Error(), "such as utf-8") {
		t.Errorf("got %v", err)
	}
}
