package transport

import (
	"bytes"
	"slices"
	"sync"

	"github.com/go-zeromq/zmq4"
)

// Publisher is an XPUB socket that greets each subscription. It never skips a message for a connected subscriber.
type Publisher struct {
	socket
	welcome func(topic []byte) Frames

	// mu is held while queueing, so all subscribers see one order and each sees its welcome first.
	mu     sync.Mutex
	topics map[*peer][][]byte
}

// ListenPublisher sends the result of welcome, unless it is nil, to each peer that subscribes to a topic.
func ListenPublisher(at Endpoint, limits Limits, welcome func(topic []byte) Frames) (*Publisher, error) {
	pub := &Publisher{welcome: welcome, topics: map[*peer][][]byte{}}
	if err := pub.listen(zmq4.XPub, at, limits, pub); err != nil {
		return nil, err
	}
	return pub, nil
}

// Publish queues a copy of the message for each subscriber to a prefix of its first frame. It blocks while one of
// them is behind.
func (pub *Publisher) Publish(frames Frames) {
	frames = clone(frames)
	matches := func(topic []byte) bool { return bytes.HasPrefix(frames[0], topic) }
	pub.mu.Lock()
	defer pub.mu.Unlock()
	for p, topics := range pub.topics {
		if slices.ContainsFunc(topics, matches) {
			_ = p.send(frames) // A subscriber is free to leave.
		}
	}
}

func (pub *Publisher) join(*peer) {}

func (pub *Publisher) receive(p *peer, frames Frames) {
	const unsubscribe, subscribe = 0, 1
	if len(frames) != 1 || len(frames[0]) == 0 {
		return
	}
	topic := frames[0][1:]
	pub.mu.Lock()
	defer pub.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(pub.topics[p]), func(t []byte) bool { return bytes.Equal(t, topic) })
	switch frames[0][0] {
	case unsubscribe:
		pub.topics[p] = others
	case subscribe:
		pub.topics[p] = append(others, topic)
		if greeting := pub.welcome(topic); greeting != nil {
			_ = p.send(greeting)
		}
	}
}

func (pub *Publisher) leave(p *peer) {
	p.drop() // This frees a Publish that holds the lock while it waits for p.
	pub.mu.Lock()
	defer pub.mu.Unlock()
	delete(pub.topics, p)
}
