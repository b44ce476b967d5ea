package view

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
)

//go:embed _web/*.js _web/*.css _web/*.html
var web embed.FS

// Asset returns a file of _web.
func Asset(name string) string {
	text, err := web.ReadFile("_web/" + name)
	if err != nil {
		panic(err) // the names are our own, and the files are in the program
	}
	// A browser hashes the text with its line ends made plain, whatever the checkout had.
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

var (
	importLine = regexp.MustCompile(`(?m)^import \{[^}]*\} from "\./([\w.]+)";\n`)
	exportWord = regexp.MustCompile(`(?m)^export `)
)

// script returns a module after all those that it imports, as one text: a page on disk may import no file. So the
// modules share one scope, and their top-level names must differ.
func script(name string, done map[string]bool) string {
	if done[name] {
		return ""
	}
	done[name] = true
	var all strings.Builder
	text := Asset(name)
	for _, match := range importLine.FindAllStringSubmatch(text, -1) {
		all.WriteString(script(match[1], done))
	}
	return all.String() + exportWord.ReplaceAllString(importLine.ReplaceAllString(text, ""), "")
}

// policy lets a page use its own style, script and pictures, and nothing else from anywhere.
func policy(style, script string) string {
	allow := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src %s", allow(style), allow(script))
}

// Document puts a body in a page, with a style sheet and a script's module from _web. The body must be safe HTML already.
func Document(title, body, sheet, module string) string {
	style, script := Asset("base.css")+Asset(sheet), script(module, map[string]bool{})
	body += `<script type="module">` + script + "</script>\n"
	return fmt.Sprintf(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · retick</title>
<link rel="icon" href="data:,">
<style>%s</style>
%s</html>
`, policy(style, script), html.EscapeString(title), style, body)
}

// writeHTML takes the level and the rows compressed. Nothing from a match reaches the page but in base64, and its title.
func writeHTML(w io.Writer, m *manifest, level, rows, later []byte) (int64, error) {
	text, err := json.Marshal(m)
	if err != nil {
		return 0, err
	}
	body := Asset("viewer.html") + part("manifest", compress(text)) + part("level", level) + part("rows", rows) + part("later", later)
	n, err := io.WriteString(w, Document(m.Title, body, "viewer.css", "main.js"))
	return int64(n), err
}

func part(name string, data []byte) string {
	return `<script type="text/plain" id="part-` + name + `">` + base64.StdEncoding.EncodeToString(data) + "</script>\n"
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	// Writing to memory can't fail.
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}
