package kernel

import (
	"context"
	"unicode/utf8"

	"github.com/sluice/sluice/kernel/internal/wire"
)

// enqueue lets completions pass the cells, since they neither wait for the session nor change it.
func (k *kernel) enqueue(r *request) {
	if r.Type == "complete_request" {
		k.completions.push(r)
	} else {
		k.queue.push(r)
	}
}

func (k *kernel) serveCompletions(ctx context.Context) {
	for r := k.completions.pop(ctx); r != nil; r = k.completions.pop(ctx) {
		k.serve(r, func() wire.Content { return parsed(r, k.complete) })
		k.restoreStatus()
	}
}

// restoreStatus says again that a running cell is busy, because clients show the latest status of any request.
func (k *kernel) restoreStatus() {
	k.statusMu.Lock()
	defer k.statusMu.Unlock()
	if k.running != nil {
		k.publish(k.running.Message, wire.Status{State: "busy"})
	}
}

func (k *kernel) setRunning(r *request) {
	k.statusMu.Lock()
	defer k.statusMu.Unlock()
	k.running = r
}

// editorKinds renames the kinds for which JupyterLab has a colour under another name.
var editorKinds = map[string]string{"package": "module", "type": "class", "method": "function", "field": "property"}

func (k *kernel) complete(r wire.CodeRequest) wire.Content {
	runes := []rune(r.Code)
	end := min(max(r.Cursor, 0), len(runes))
	completion := k.session.Complete(r.Code, len(string(runes[:end])))
	reply := wire.CompleteReply{Status: wire.OK, Start: utf8.RuneCountInString(r.Code[:completion.Start]), End: end}
	for _, m := range completion.Matches {
		if kind, ok := editorKinds[m.Kind]; ok {
			m.Kind = kind
		}
		reply.Matches = append(reply.Matches, m.Text)
		reply.Metadata.Types = append(reply.Metadata.Types,
			wire.MatchType{Start: reply.Start, End: end, Text: m.Text, Type: m.Kind, Signature: m.Signature})
	}
	return reply
}
