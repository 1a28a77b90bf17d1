package kernel

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/kernel/internal/wire"
	"github.com/sluice/sluice/session"
)

// enqueue lets completion and inspection pass the cells, since they neither wait for the session nor change it.
func (k *kernel) enqueue(r *request) {
	if r.Type == "complete_request" || r.Type == "inspect_request" {
		k.questions.push(r)
	} else {
		k.queue.push(r)
	}
}

func (k *kernel) serveQuestions(ctx context.Context) {
	for r := k.questions.pop(ctx); r != nil; r = k.questions.pop(ctx) {
		answer := k.complete
		if r.Type == "inspect_request" {
			answer = k.inspect
		}
		k.serve(r, func() wire.Content { return parsed(r, answer) })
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
var editorKinds = map[string]string{"package": "module", "method": "function", "field": "property"}

func (k *kernel) complete(r wire.CodeRequest) wire.Content {
	offset := byteOffset(r)
	end := utf8.RuneCountInString(r.Code[:offset])
	completion := k.session.Complete(r.Code, offset)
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

func (k *kernel) inspect(r wire.CodeRequest) wire.Content {
	text := k.session.Inspect(r.Code, byteOffset(r), r.Detail > 0)
	if text == "" {
		return wire.InspectReply{Status: wire.OK}
	}
	return wire.InspectReply{Status: wire.OK, Found: true, Display: wire.NewDisplay(mime.Plain(text))}
}

// byteOffset converts the cursor, which counts code points.
func byteOffset(r wire.CodeRequest) int {
	runes := []rune(r.Code)
	return len(string(runes[:min(max(r.Cursor, 0), len(runes))]))
}

func isComplete(r wire.CodeRequest) wire.Content {
	status, indent := session.Completeness(r.Code)
	if status != "incomplete" {
		return wire.IsCompleteReply{Status: status}
	}
	// jupyter console draws a tab as ^I.
	indent = strings.ReplaceAll(indent, "\t", "    ")
	return wire.IsCompleteReply{Status: status, Indent: &indent}
}
