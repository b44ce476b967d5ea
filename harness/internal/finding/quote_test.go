package finding

import "testing"

func TestWordsAreQuotedForTheirSystemsShell(t *testing.T) {
	for _, c := range []struct{ word, unix, windows string }{
		{"a/b.toml", "a/b.toml", "a/b.toml"},
		{`C:\cases\b.toml`, `'C:\cases\b.toml'`, `C:\cases\b.toml`},
		{"node it's.js", `'node it'\''s.js'`, `"node it's.js"`},
		{`node "my mover.js"`, `'node "my mover.js"'`, `"node ""my mover.js"""`},
		{`my cases\`, `'my cases\'`, `"my cases\\"`},
		{"", "''", `""`},
	} {
		if unix, windows := quoteFor("linux", c.word), quoteFor("windows", c.word); unix != c.unix || windows != c.windows {
			t.Errorf("%s is %s and %s, want %s and %s", c.word, unix, windows, c.unix, c.windows)
		}
	}
}
