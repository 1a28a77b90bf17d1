package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"

	"github.com/sluice/sluice/kernel/internal/wire"
	"github.com/sluice/sluice/session"
)

func (k *kernel) serveShell(ctx context.Context, r *request) {
	// The cell can be interrupted from the moment a client sees that the kernel is busy.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k.mu.Lock()
	k.cancelCell = cancel
	k.mu.Unlock()
	k.serve(r, func() wire.Content {
		k.setRunning(r)
		defer k.setRunning(nil)
		return k.answerShell(ctx, r)
	})
}

func (k *kernel) serveControl(r *request) {
	if r.Type == "interrupt_request" {
		// First of all, because publishing can wait for a slow client while the cell floods it.
		k.interrupt()
	}
	k.serve(r, func() wire.Content { return k.answerAnywhere(r) })
}

// serve brackets a request with the kernel's status, and sends its reply if it has one.
func (k *kernel) serve(r *request, answer func() wire.Content) {
	k.publish(r.Message, wire.Status{State: "busy"})
	reply := answer()
	if reply != nil {
		k.reply(r, reply)
	}
	k.publish(r.Message, wire.Status{State: "idle"})
	if _, ok := reply.(wire.Shutdown); ok {
		k.stop()
	}
}

func (k *kernel) interrupt() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.cancelCell()
}

// answerShell handles the requests that take their turn with cells, and so may use the session.
func (k *kernel) answerShell(ctx context.Context, r *request) wire.Content {
	switch r.Type {
	case "execute_request":
		return k.execute(ctx, r)
	case "is_complete_request":
		return parsed(r, isComplete)
	case "inspect_request":
		return wire.InspectReply{Status: wire.OK}
	case "history_request":
		return wire.HistoryReply{Status: wire.OK}
	case "comm_info_request":
		return wire.CommInfoReply{Status: wire.OK}
	case "comm_open":
		var comm wire.CommClose
		if json.Unmarshal(r.Content, &comm) == nil {
			k.publish(r.Message, comm)
		}
		return nil
	}
	return k.answerAnywhere(r)
}

// answerAnywhere handles the requests that are safe while a cell runs.
func (k *kernel) answerAnywhere(r *request) wire.Content {
	switch r.Type {
	case "kernel_info_request":
		return k.info()
	case "interrupt_request":
		return wire.InterruptReply{Status: wire.OK}
	case "shutdown_request":
		return parsed(r, func(s wire.Shutdown) wire.Content { return wire.Shutdown{Status: wire.OK, Restart: s.Restart} })
	}
	return nil
}

// parsed answers a request from its decoded content, or with an error.
func parsed[T any](r *request, answer func(T) wire.Content) wire.Content {
	var content T
	if err := json.Unmarshal(r.Content, &content); err != nil {
		replyType := strings.TrimSuffix(r.Type, "_request") + "_reply"
		return wire.ErrorReply{ReplyType: replyType, Status: wire.Failed, Error: *failure(err)}
	}
	return answer(content)
}

func (k *kernel) info() wire.Content {
	language := wire.Go
	language.Version = strings.TrimPrefix(runtime.Version(), "go")
	return wire.KernelInfoReply{
		Status:                wire.OK,
		ProtocolVersion:       wire.Version,
		Implementation:        "sluice",
		ImplementationVersion: k.version,
		Language:              language,
		Banner:                fmt.Sprintf("Sluice %s, Go %s", k.version, language.Version),
	}
}

func isComplete(r wire.CodeRequest) wire.Content {
	if !session.Incomplete(r.Code) {
		return wire.IsCompleteReply{Status: "complete"}
	}
	indent := nextIndent(r.Code)
	return wire.IsCompleteReply{Status: "incomplete", Indent: &indent}
}

// nextIndent keeps the last line's indentation, and deepens it after an opening bracket.
func nextIndent(code string) string {
	last := code[strings.LastIndexByte(code, '\n')+1:]
	text := strings.TrimLeft(last, " \t")
	indent := last[:len(last)-len(text)]
	if text = strings.TrimSpace(text); text != "" && strings.ContainsAny(text[len(text)-1:], "{([") {
		indent += "    "
	}
	return indent
}
