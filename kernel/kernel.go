// Package kernel runs notebooks: for Jupyter over its protocol ([Serve]), or straight from a file ([RunFile]).
// Package install tells Jupyter of a program that calls Serve.
package kernel

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/format/history"
	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/kernel/internal/transport"
	"github.com/sluice/sluice/kernel/internal/wire"
	"github.com/sluice/sluice/session"
)

// exitPatience is how long a shutdown waits for the interrupted cell. Jupyter sends SIGTERM after 2.5 s.
const exitPatience = time.Second

// kernel serves one session. Shell requests wait in a queue for one goroutine, which owns the session and the
// counter. Completion and inspection have a queue of their own.
// Control requests are answered at once, on the goroutine of their connection.
type kernel struct {
	codec *wire.Codec
	log   *log.Logger // to Jupyter's log, not to the notebook
	stop  context.CancelFunc

	iopub    *transport.Publisher
	sockets  []io.Closer
	queue    *queue
	streams  *streams
	capture  *capture.Capture
	prompter *prompter

	session *session.Session
	count   int
	history func() *history.Log

	mu         sync.Mutex
	cancelCell context.CancelFunc

	questions *queue
	statusMu  sync.Mutex
	running   *request // the shell request being answered
}

// Serve makes a session the kernel that Jupyter's connection file describes. It returns after a shutdown request,
// when ctx is cancelled or when the Jupyter that started it has died, and leaves the session for the caller to close.
// Meanwhile it owns the process's standard streams and interrupt signal.
//
// A silent request runs with its output discarded. User expressions are evaluated after a cell that succeeds, and a
// statement among them is an error. History requests see this kernel's cells and those saved before it started, by
// tail, range, or search with the wildcards * and ?. Completion and inspection are answered while a cell runs.
func Serve(ctx context.Context, s *session.Session, connectionFile string) (err error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	connection, err := wire.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	k := &kernel{session: s, log: log.New(os.Stderr, "sluice: ", 0), stop: stop, queue: newQueue(), cancelCell: func() {}}
	if k.codec, err = wire.NewCodec(connection); err != nil {
		return err
	}
	k.questions, k.prompter = newQueue(), newPrompter(k.codec)
	k.streams = &streams{publish: k.publish}

	defer func() { err = errors.Join(err, k.close()) }()
	if err := k.listen(connection); err != nil {
		return err
	}
	if k.capture, err = capture.Start(k.streams.write); err != nil {
		return err
	}
	k.history = sync.OnceValue(k.openHistory)
	go k.history() // A long history must not delay the start.
	go watchParent(ctx, stop)
	go k.serveQuestions(ctx)
	return k.run(ctx, interrupts)
}

func (k *kernel) listen(c wire.Connection) (err error) {
	at := func(port int) transport.Endpoint {
		network, address := c.Address(port)
		return transport.Endpoint{Network: network, Address: address}
	}
	limits := transport.DefaultLimits
	if k.iopub, err = transport.ListenPublisher(at(c.IOPub), limits, k.welcome); err != nil {
		return err
	}
	k.sockets = append(k.sockets, k.iopub)
	heartbeat, err := transport.ListenEcho(at(c.Heartbeat), limits)
	if err != nil {
		return err
	}
	k.sockets = append(k.sockets, heartbeat)
	for _, channel := range []struct {
		port   int
		handle func(*request)
	}{
		{c.Stdin, k.prompter.receive},
		{c.Shell, k.enqueue},
		{c.Control, k.serveControl},
	} {
		router, err := transport.ListenRouter(at(channel.port), limits, k.verified(channel.handle))
		if err != nil {
			return err
		}
		k.sockets = append(k.sockets, router)
		if channel.port == c.Stdin {
			k.prompter.socket = router
		}
	}
	return nil
}

// verified passes on only the messages that are well formed, properly signed and new.
func (k *kernel) verified(handle func(*request)) func(*transport.Router, transport.Frames) {
	return func(from *transport.Router, frames transport.Frames) {
		m, err := k.codec.Decode(frames)
		if err != nil {
			k.log.Printf("dropped a message: %v", err)
			return
		}
		handle(&request{Message: m, from: from})
	}
}

// run serves the shell until ctx is done.
func (k *kernel) run(ctx context.Context, interrupts <-chan os.Signal) error {
	idle := make(chan struct{})
	go func() {
		for r := k.queue.pop(ctx); r != nil; r = k.queue.pop(ctx) {
			k.serveShell(ctx, r)
		}
		close(idle)
	}()
	for ctx.Err() == nil {
		select {
		case <-interrupts:
			k.interrupt()
		case <-ctx.Done():
		}
	}
	select {
	case <-idle:
		return nil
	case <-time.After(exitPatience):
		return errors.New("the running cell did not stop")
	}
}

func (k *kernel) close() (err error) {
	if k.capture != nil {
		err = k.capture.Close()
		k.streams.flush()
	}
	// The publisher goes last, after the routers whose requests still publish their status.
	for _, socket := range slices.Backward(k.sockets) {
		err = errors.Join(err, socket.Close())
	}
	return err
}

func (k *kernel) welcome(topic []byte) transport.Frames {
	if !utf8.Valid(topic) {
		return nil
	}
	return k.codec.Encode(transport.Frames{topic}, nil, wire.Welcome{Subscription: string(topic)})
}

func (k *kernel) publish(parent *wire.Message, content wire.Content) {
	k.iopub.Publish(k.codec.Encode(transport.Frames{[]byte(content.Type())}, parent, content))
}

func (k *kernel) reply(r *request, content wire.Content) {
	if err := r.from.Send(k.codec.Encode(r.Identities, r.Message, content)); err != nil {
		k.log.Printf("could not send %s: %v", content.Type(), err)
	}
}
