package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// lsFilter is the flags that choose among recordings.
type lsFilter struct {
	since, until moment
	revision     string
	labels       []string
}

func (f *lsFilter) addFlags(cmd *cobra.Command) {
	cmd.Flags().Var(&f.since, "since", "only those that went on until `TIME` or later")
	cmd.Flags().Var(&f.until, "until", "only those that began by `TIME`")
	cmd.Flags().StringVar(&f.revision, "revision", "", "only those of a build whose revision starts with `REV`")
	cmd.Flags().StringArrayVar(&f.labels, "label", nil, "only those with the label `KEY[=VALUE]`; repeatable")
}

func (f *lsFilter) keeps(l listed) bool {
	for _, label := range f.labels {
		key, want, exact := strings.Cut(label, "=")
		if value, has := l.Labels[key]; !has || exact && value != want {
			return false
		}
	}
	ended := l.Started.Add(time.Duration(l.Seconds * 1e9))
	return strings.HasPrefix(l.Revision, f.revision) && !ended.Before(f.since.from) &&
		(f.until.to.IsZero() || l.Started.Before(f.until.to))
}

// moment is a flag that holds a time on the wall clock. It lasts as long as its last figure, so a date is a whole day.
type moment struct {
	text     string
	from, to time.Time
}

func (m *moment) String() string { return m.text }
func (*moment) Type() string     { return "time" }

func (m *moment) Set(text string) error {
	const day = 24 * time.Hour
	for layout, length := range map[string]time.Duration{
		time.DateOnly: day, "2006-01-02T15:04": time.Minute, "2006-01-02T15:04Z07:00": time.Minute,
		"2006-01-02T15:04:05": time.Second, time.RFC3339: time.Second,
	} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			*m = moment{text, t, t.Add(length)}
			return nil
		}
	}
	ago, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		ago = time.Duration(n) * day
	}
	if err != nil || ago < 0 {
		return errors.New("want a time such as 2026-03-01 or 2026-03-01T14:30, or a while ago, such as 90m or 7d")
	}
	then := time.Now().Add(-ago)
	*m = moment{text, then, then}
	return nil
}
