package transport

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// ErrNoPeer means that the recipient of a message is not connected.
var ErrNoPeer = errors.New("the peer is not connected")

// peer is one connection. It has its own queue and writer, so it can hold up the others only until it is dropped.
type peer struct {
	limits   Limits
	link     *link
	zmtp     *zmq4.Conn
	identity string

	queue    chan Frames
	ready    chan struct{} // closed after the handshake
	gone     chan struct{}
	dropOnce sync.Once
}

func newPeer(conn net.Conn, limits Limits) *peer {
	return &peer{
		limits: limits,
		link:   newLink(conn, limits),
		queue:  make(chan Frames, limits.Queue),
		ready:  make(chan struct{}),
		gone:   make(chan struct{}),
	}
}

func (p *peer) handshake(kind zmq4.SocketType) (err error) {
	defer func() {
		// zmq4 panics on an unknown socket type and on truncated metadata.
		if r := recover(); r != nil {
			err = fmt.Errorf("handshake: %v", r)
		}
	}()
	deadline := time.AfterFunc(p.limits.Handshake, p.drop)
	defer deadline.Stop()
	if p.zmtp, err = zmq4.Open(p.link, null.Security(), kind, nil, true, nil); err != nil {
		return err
	}
	p.identity = p.zmtp.Peer.Meta["Identity"]
	p.link.establish()
	close(p.ready)
	return nil
}

func (p *peer) read() (Frames, error) {
	msg, err := p.zmtp.RecvMsg()
	return msg.Frames, err
}

// send queues frames, which nobody may change afterwards. It blocks while the queue is full.
func (p *peer) send(frames Frames) error {
	select {
	case <-p.gone:
		return ErrNoPeer
	default:
	}
	select {
	case p.queue <- frames:
		return nil
	case <-p.gone:
		return ErrNoPeer
	}
}

// write is the only writer of the connection. Once closing is closed, it ends as soon as the queue is empty.
func (p *peer) write(closing <-chan struct{}) {
	defer p.drop()
	for {
		var err error
		select {
		case frames := <-p.queue:
			err = p.zmtp.SendMsg(zmq4.NewMsgFrom(frames...))
		case context := <-p.link.pings:
			err = p.zmtp.SendCmd(zmq4.CmdPong, context)
		case <-closing:
			if len(p.queue) == 0 {
				_ = p.link.flush() // The connection ends either way.
				return
			}
		case <-p.gone:
			return
		}
		if err == nil && len(p.queue) == 0 {
			err = p.link.flush()
		}
		if err != nil {
			return
		}
	}
}

// dropAfter ends a connection that outlives its socket.
func (p *peer) dropAfter(closing <-chan struct{}) {
	defer p.drop()
	select {
	case <-closing:
	case <-p.gone:
	}
	select {
	case <-p.ready:
	default:
		return
	}
	select {
	case <-time.After(p.limits.Drain):
	case <-p.gone:
	}
}

func (p *peer) drop() {
	p.dropOnce.Do(func() {
		close(p.gone)
		_ = p.link.Close()
	})
}

func clone(frames Frames) Frames {
	copied := make(Frames, len(frames))
	for i, frame := range frames {
		copied[i] = bytes.Clone(frame)
	}
	return copied
}
