package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/sluice/sluice/kernel/internal/transport"
	"github.com/sluice/sluice/kernel/internal/wire"
)

// A client's sockets connect one by one, so its first cell can ask for input before the last of them is there.
const connectPatience = 3 * time.Second

// outputLead lets earlier output, which takes another socket, arrive first. A console shows nothing while it asks.
const outputLead = 30 * time.Millisecond

// endOfInput is what consoles send for Ctrl-D.
const endOfInput = "\x04"

// prompter asks clients for lines of input, one question at a time.
type prompter struct {
	codec   *wire.Codec
	socket  *transport.Router
	turn    chan struct{}
	replies chan *wire.Message
}

func newPrompter(codec *wire.Codec) *prompter {
	return &prompter{codec: codec, turn: make(chan struct{}, 1), replies: make(chan *wire.Message, 64)}
}

func (p *prompter) receive(r *request) {
	if r.Type != "input_reply" {
		return
	}
	select {
	case p.replies <- r.Message:
	default: // Nobody is asking.
	}
}

// ask puts a question to the client that sent a cell.
func (p *prompter) ask(ctx context.Context, cell *wire.Message, question wire.InputRequest) (string, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	for len(p.replies) > 0 { // They answer questions that were interrupted.
		<-p.replies
	}
	id := p.codec.NewID()
	if err := p.send(ctx, p.codec.EncodeAs(id, cell.Identities, cell, question)); err != nil {
		return "", err
	}
	for {
		select {
		case m := <-p.replies:
			if slices.EqualFunc(m.Identities, cell.Identities, slices.Equal) && m.MayAnswer(id) {
				return answer(m)
			}
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func (p *prompter) send(ctx context.Context, frames transport.Frames) error {
	for start := time.Now(); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if err := p.socket.Send(frames); !errors.Is(err, transport.ErrNoPeer) {
			return err
		}
		if time.Since(start) > connectPatience {
			return errors.New("the client that sent this cell is not connected for input")
		}
	}
	return ctx.Err()
}

func answer(m *wire.Message) (string, error) {
	var reply wire.InputReply
	if err := json.Unmarshal(m.Content, &reply); err != nil {
		return "", fmt.Errorf("the client's input is unreadable: %w", err)
	}
	if reply.Value == endOfInput {
		return "", io.EOF
	}
	return reply.Value, nil
}
