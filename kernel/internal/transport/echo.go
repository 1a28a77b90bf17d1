package transport

import "github.com/go-zeromq/zmq4"

// Echo is a REP socket that returns every message unchanged.
type Echo struct{ socket }

// ListenEcho starts an Echo.
func ListenEcho(at Endpoint, limits Limits) (*Echo, error) {
	e := &Echo{}
	if err := e.listen(zmq4.Rep, at, limits, e); err != nil {
		return nil, err
	}
	return e, nil
}

func (*Echo) join(*peer)  {}
func (*Echo) leave(*peer) {}

func (*Echo) receive(p *peer, frames Frames) {
	_ = p.send(frames) // If the peer has gone, its next read fails.
}
