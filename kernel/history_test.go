package kernel

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/format/history"
	"github.com/sluice/sluice/kernel/internal/wire"
)

func TestSelectHistory(t *testing.T) {
	var all []history.Entry
	for i, code := range []string{"a[0]", "b", "a\né", "b", "c", "a0"} {
		all = append(all, history.Entry{Session: 1 + i/3, Line: 1 + i%3, Code: code})
	}
	for request, want := range map[string]string{
		`"tail", "n": 2`:                               "c|a0",
		`"tail", "n": 0`:                               "",
		`"tail", "n": 99`:                              "a[0]|b|a\né|b|c|a0",
		`"range", "stop": null`:                        "b|c|a0",
		`"range", "session": -1, "start": 2`:           "b|a\né",
		`"range", "session": 1, "start": 1, "stop": 2`: "a[0]",
		`"range", "session": -5`:                       "",
		`"search", "pattern": "a*"`:                    "a[0]|a\né|a0",
		`"search", "pattern": "a??"`:                   "a\né",
		`"search", "pattern": "a[0]*"`:                 "a[0]",
		`"search", "pattern": "?", "n": 2`:             "b|c",
		`"search", "pattern": "*", "unique": true`:     "a[0]|a\né|b|c|a0",
		`"random"`: `hist_access_type is "random", not tail, range or search`,
	} {
		var r wire.HistoryRequest
		if err := json.Unmarshal([]byte(`{"hist_access_type": `+request+`}`), &r); err != nil {
			t.Fatal(err)
		}
		entries, err := selectHistory(all, 2, r)
		var got []string
		for _, e := range entries {
			got = append(got, e.Code)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", request, got, want)
		}
	}
}
