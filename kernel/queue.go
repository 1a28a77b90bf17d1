package kernel

import (
	"context"
	"sync"
	"time"

	"github.com/sluice/sluice/kernel/internal/transport"
	"github.com/sluice/sluice/kernel/internal/wire"
)

// A cell can fail before the rest of a "Run All" has arrived. So an abort also takes in the requests that follow
// within burstGap of each other, for at most burstLimit.
const (
	burstGap   = 40 * time.Millisecond
	burstLimit = time.Second
)

// request is a message and the socket on which to answer it.
type request struct {
	*wire.Message
	from *transport.Router
	// aborted is set if the request was waiting when a cell failed.
	aborted bool
}

// queue holds the shell's requests. It has one consumer.
type queue struct {
	mu      sync.Mutex
	waiting []*request
	arrived chan struct{}
}

func newQueue() *queue { return &queue{arrived: make(chan struct{}, 1)} }

func (q *queue) push(r *request) {
	q.mu.Lock()
	q.waiting = append(q.waiting, r)
	q.mu.Unlock()
	select {
	case q.arrived <- struct{}{}:
	default:
	}
}

// pop waits for the next request. It returns nil once ctx is done.
func (q *queue) pop(ctx context.Context) *request {
	for ctx.Err() == nil {
		if r := q.take(); r != nil {
			return r
		}
		select {
		case <-q.arrived:
		case <-ctx.Done():
		}
	}
	return nil
}

func (q *queue) take() *request {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		return nil
	}
	r := q.waiting[0]
	q.waiting[0], q.waiting = nil, q.waiting[1:]
	return r
}

// abort marks the waiting requests. Call it before clients hear of the failure, so that it spares what they send in
// response.
func (q *queue) abort() {
	for start, quiet := time.Now(), false; !quiet && time.Since(start) < burstLimit; {
		select {
		case <-q.arrived:
		case <-time.After(burstGap):
			quiet = true
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, r := range q.waiting {
		r.aborted = true
	}
}
