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
	if r.Type != "interrupt_request" && r.Type != "shutdown_request" {
		k.restoreStatus()
	}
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
	case "history_request":
		return parsed(r, k.recall)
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
func parsed[T any](r *request, answer func(T) wire.Content) (reply wire.Content) {
	defer func() {
		if p := recover(); p != nil { // Typing must never cost the user the session.
			reply = refusal(r.Type, fmt.Errorf("internal error in Sluice: %v", p))
		}
	}()
	var content T
	if err := json.Unmarshal(r.Content, &content); err != nil {
		return refusal(r.Type, err)
	}
	return answer(content)
}

func refusal(requestType string, err error) wire.Content {
	replyType := strings.TrimSuffix(requestType, "_request") + "_reply"
	return wire.ErrorReply{ReplyType: replyType, Status: wire.Failed, Error: *failure(err)}
}

func (k *kernel) info() wire.Content {
	language := wire.Go
	language.Version = strings.TrimPrefix(runtime.Version(), "go")
	return wire.KernelInfoReply{
		Status:                wire.OK,
		ProtocolVersion:       wire.Version,
		Implementation:        "sluice",
		ImplementationVersion: session.Version(),
		Language:              language,
		Banner:                fmt.Sprintf("Sluice %s, Go %s\nType %%help for the magics.\n", session.Version(), language.Version),
	}
}
