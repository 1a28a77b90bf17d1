// Package transport serves the three kinds of ZeroMQ socket that a Jupyter kernel needs.
//
// It uses only the connection layer of zmq4. That library's own sockets shake hands inside the accept loop, allocate
// whatever size a peer declares, hide subscriptions, and let one stalled peer block the rest.
package transport

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Frames are the parts of one message.
type Frames = [][]byte

// Endpoint is a place to listen, in the terms of net.Listen.
type Endpoint struct{ Network, Address string }

// Limits bound what one peer can cost.
type Limits struct {
	Handshake    time.Duration // to finish the handshake
	Stall        time.Duration // to take any more of what is being sent to it
	Drain        time.Duration // to take what is queued when the socket closes
	MessageBytes uint64        // in a message from it
	Queue        int           // messages waiting for it, beyond which senders block
}

// DefaultLimits are far above what Jupyter's clients need.
var DefaultLimits = Limits{
	Handshake:    10 * time.Second,
	Stall:        10 * time.Second,
	Drain:        time.Second,
	MessageBytes: 256 << 20,
	Queue:        256,
}

// behaviour is what differs between kinds of socket. Each peer calls it from its own goroutine.
type behaviour interface {
	join(*peer)
	receive(*peer, Frames)
	leave(*peer)
}

// socket accepts connections and owns their goroutines.
type socket struct {
	kind      zmq4.SocketType
	limits    Limits
	behaviour behaviour
	listener  net.Listener

	closing   chan struct{}
	closeOnce sync.Once
	running   sync.WaitGroup
}

func (s *socket) listen(kind zmq4.SocketType, at Endpoint, limits Limits, b behaviour) error {
	if at.Network == "unix" {
		removeStale(at.Address)
	}
	listener, err := net.Listen(at.Network, at.Address)
	if err != nil {
		return err
	}
	s.kind, s.limits, s.behaviour, s.listener = kind, limits, b, listener
	s.closing = make(chan struct{})
	s.running.Go(s.accept)
	return nil
}

// removeStale deletes the socket file that a killed kernel leaves behind. If it cannot, Listen says so.
func removeStale(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket != 0 {
		_ = os.Remove(path)
	}
}

func (s *socket) accept() {
	for {
		conn, err := s.listener.Accept()
		switch {
		case err == nil:
			s.running.Go(func() { s.serve(conn) })
		case errors.Is(err, net.ErrClosed):
			return
		default: // Most likely a cell has used up the descriptors, which passes.
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (s *socket) serve(conn net.Conn) {
	p := newPeer(conn, s.limits)
	defer p.drop()
	s.running.Go(func() { p.dropAfter(s.closing) })
	if p.handshake(s.kind) != nil {
		return
	}
	s.running.Go(func() { p.write(s.closing) })
	s.behaviour.join(p)
	defer s.behaviour.leave(p)
	for {
		frames, err := p.read()
		if err != nil {
			return
		}
		s.behaviour.receive(p, frames)
	}
}

// Addr returns the address on which the socket listens.
func (s *socket) Addr() net.Addr { return s.listener.Addr() }

// Close sends what is queued, within the drain limit, and disconnects every peer.
func (s *socket) Close() (err error) {
	s.closeOnce.Do(func() {
		err = s.listener.Close()
		close(s.closing)
	})
	s.running.Wait()
	return err
}
