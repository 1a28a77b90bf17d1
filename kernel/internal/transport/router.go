package transport

import (
	"crypto/rand"
	"sync"

	"github.com/go-zeromq/zmq4"
)

// Router is a ROUTER socket: the first frame of each message, in or out, is the identity of a peer.
type Router struct {
	socket
	handle func(*Router, Frames)

	mu    sync.Mutex
	peers map[string]*peer
}

// ListenRouter passes each message to handle, in order for each peer and concurrently between peers.
func ListenRouter(at Endpoint, limits Limits, handle func(*Router, Frames)) (*Router, error) {
	r := &Router{handle: handle, peers: map[string]*peer{}}
	if err := r.listen(zmq4.Router, at, limits, r); err != nil {
		return nil, err
	}
	return r, nil
}

// Send queues a copy of the message for the peer that its first frame names.
func (r *Router) Send(frames Frames) error {
	if len(frames) < 2 {
		return errFrame
	}
	r.mu.Lock()
	p := r.peers[string(frames[0])]
	r.mu.Unlock()
	if p == nil {
		return ErrNoPeer
	}
	return p.send(clone(frames[1:]))
}

// join gives an identity to its newest claimant, since a client that reconnects may leave a connection half open.
func (r *Router) join(p *peer) {
	if p.identity == "" {
		p.identity = "\x00" + rand.Text()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.peers[p.identity] = p
}

func (r *Router) receive(p *peer, frames Frames) {
	r.handle(r, append(Frames{[]byte(p.identity)}, frames...))
}

func (r *Router) leave(p *peer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.peers[p.identity] == p {
		delete(r.peers, p.identity)
	}
}
