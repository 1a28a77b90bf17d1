package kernel

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/kernel/internal/wire"
)

const (
	// streamDelay keeps the rate of messages far below the 1,000 a second at which Jupyter's server drops them.
	streamDelay = 50 * time.Millisecond
	// streamBytes bounds a message, so that a slow client holds up the cell instead of filling memory.
	streamBytes = 256 << 10
)

// streams gathers printed text into few messages. Text has no author, so it goes to the latest cell.
type streams struct {
	publish func(parent *wire.Message, content wire.Content)

	mu      sync.Mutex
	parent  *wire.Message
	muted   bool
	pending []pendingText // one for each stream, in order of first arrival
	timer   *time.Timer
}

type pendingText struct {
	stream string
	text   []byte
}

func (s *streams) write(stream, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.muted {
		return
	}
	if len(s.pending) == 0 {
		s.timer = time.AfterFunc(streamDelay, s.flush)
	}
	i := slices.IndexFunc(s.pending, func(p pendingText) bool { return p.stream == stream })
	if i < 0 {
		i, s.pending = len(s.pending), append(s.pending, pendingText{stream: stream})
	}
	s.pending[i].text = append(s.pending[i].text, text...)
	if len(s.pending[i].text) >= streamBytes {
		s.flushLocked()
	}
}

// takeUnfinishedLine withdraws the end of standard output, if it has no newline and has not been sent.
func (s *streams) takeUnfinishedLine() (line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, p := range s.pending {
		if p.stream == capture.Stdout {
			start := bytes.LastIndexByte(p.text, '\n') + 1
			s.pending[i].text, line = p.text[:start], string(p.text[start:])
		}
	}
	return line
}

func (s *streams) creditTo(parent *wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flushLocked()
	s.parent = parent
}

func (s *streams) mute(muted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.muted = muted
}

func (s *streams) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flushLocked()
}

func (s *streams) flushLocked() {
	if len(s.pending) == 0 {
		return
	}
	s.timer.Stop()
	for _, p := range s.pending {
		if len(p.text) > 0 {
			s.publish(s.parent, wire.Stream{Name: p.stream, Text: string(p.text)})
		}
	}
	s.pending = nil
}
