package kernel

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/format/history"
	"github.com/sluice/sluice/kernel/internal/wire"
)

func (k *kernel) openHistory() *history.Log {
	log, err := history.Open()
	if err != nil {
		k.log.Print(err)
	}
	return log
}

func (k *kernel) remember(code string) {
	if err := k.history().Add(k.count, code); err != nil {
		k.log.Print(err)
	}
}

func (k *kernel) recall(r wire.HistoryRequest) wire.Content {
	entries, err := selectHistory(k.history().Entries(), k.history().Session(), r)
	if err != nil {
		return refusal("history_request", err)
	}
	reply := wire.HistoryReply{Status: wire.OK}
	for _, e := range entries {
		reply.History = append(reply.History, wire.HistoryItem{Session: e.Session, Line: e.Line, Code: e.Code, WithOutput: r.Output})
	}
	return reply
}

// selectHistory answers as IPython does, oldest first.
func selectHistory(all []history.Entry, current int, r wire.HistoryRequest) ([]history.Entry, error) {
	wanted := func(history.Entry) bool { return true }
	switch r.Access {
	case "tail":
	case "range":
		if r.N = nil; r.Session <= 0 {
			r.Session += current
		}
		wanted = func(e history.Entry) bool {
			return e.Session == r.Session && e.Line >= r.Start && (r.Stop == 0 || e.Line < r.Stop)
		}
	case "search":
		pattern, err := compileGlob(r.Pattern)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		wanted = func(e history.Entry) bool {
			repeated := seen[e.Code]
			seen[e.Code] = r.Unique
			return !repeated && pattern.MatchString(e.Code)
		}
	default:
		return nil, fmt.Errorf("hist_access_type is %q, not tail, range or search", r.Access)
	}
	var chosen []history.Entry
	for _, e := range slices.Backward(all) {
		if r.N != nil && len(chosen) == *r.N {
			break
		}
		if wanted(e) {
			chosen = append(chosen, e)
		}
	}
	slices.Reverse(chosen)
	return chosen, nil
}

// compileGlob knows the protocol's two wildcards. Brackets stand for themselves, since Go is full of them and
// JupyterLab searches for what has been typed.
func compileGlob(glob string) (*regexp.Regexp, error) {
	if glob == "" {
		glob = "*"
	}
	var pattern strings.Builder
	for _, r := range glob {
		switch r {
		case '*':
			pattern.WriteString(".*")
		case '?':
			pattern.WriteString(".")
		default:
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return regexp.Compile("(?s)^" + pattern.String() + "$")
}
