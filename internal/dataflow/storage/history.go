package storage

import (
	"slices"
	"sync"
	"time"
)

// keptSamples bounds a trace. It is more than a chart has pixels across.
const keptSamples = 2048

// Reading is how much is cached at some moment.
type Reading struct {
	Bytes   int64 // In memory and on disk.
	Entries int64 // Persisted data sets, computed or not.
}

// Sample sums up changes that came close together, the first of them At.
type Sample struct {
	At              time.Duration
	Low, High, Last Reading
}

func (s *Sample) absorb(next Sample) {
	s.Low = Reading{min(s.Low.Bytes, next.Low.Bytes), min(s.Low.Entries, next.Low.Entries)}
	s.High = Reading{max(s.High.Bytes, next.High.Bytes), max(s.High.Entries, next.High.Entries)}
	s.Last = next.Last
}

// Trace is a stretch of the history. However much it has been thinned, its extremes are exact.
type Trace struct {
	Start    Reading
	Samples  []Sample
	Duration time.Duration

	origin time.Duration // On the history's clock.
	grain  int           // Samples whose times differ only in this many low bits are one.
}

func (t *Trace) add(s Sample) {
	if last := len(t.Samples) - 1; last >= 0 && t.Samples[last].At>>t.grain == s.At>>t.grain {
		t.Samples[last].absorb(s)
	} else {
		t.Samples = append(t.Samples, s)
	}
}

// Record adds a reading, which is no earlier than the last.
func (t *Trace) Record(clock time.Duration, r Reading) {
	t.add(Sample{At: clock - t.origin, Low: r, High: r, Last: r})
	for len(t.Samples) >= keptSamples {
		fine := t.Samples
		t.grain++
		t.Samples = t.Samples[:0]
		for _, s := range fine {
			t.add(s)
		}
	}
}

// History records what is cached over time. Its clock runs only while a job does, or else the pauses between cells
// would squeeze all the work out of sight. Its lock is taken last.
type History struct {
	mu      sync.Mutex
	reading Reading
	whole   Trace
	watches []*Trace

	jobs    int
	resumed time.Time
	elapsed time.Duration // Before resumed.
}

// History returns the record of the store's caches.
func (s *Store) History() *History { return &s.history }

// JobBegan starts the clock.
func (h *History) JobBegan(at time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.jobs++; h.jobs == 1 {
		h.resumed = at
	}
}

// JobEnded stops the clock, unless another job is running.
func (h *History) JobEnded() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.jobs == 1 {
		h.elapsed = h.clock()
	}
	h.jobs--
}

func (h *History) clock() time.Duration {
	if h.jobs == 0 {
		return h.elapsed
	}
	return h.elapsed + time.Since(h.resumed)
}

// SetEntries records how many data sets are persisted.
func (h *History) SetEntries(n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reading.Entries = int64(n)
	h.record()
}

func (h *History) addBytes(n int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reading.Bytes += n
	h.record()
}

func (h *History) record() {
	clock := h.clock()
	h.whole.Record(clock, h.reading)
	for _, t := range h.watches {
		t.Record(clock, h.reading)
	}
}

// Whole returns the history since the store was made.
func (h *History) Whole() Trace {
	h.mu.Lock()
	defer h.mu.Unlock()
	return Trace{Samples: slices.Clone(h.whole.Samples), Duration: h.clock()}
}

// During calls work and returns the history of that time, in as much detail as if nothing had come before.
func (h *History) During(work func()) Trace {
	t := &Trace{}
	func() {
		defer h.watch(t)()
		work()
	}()
	return *t
}

func (h *History) watch(t *Trace) (stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t.Start, t.origin = h.reading, h.clock()
	h.watches = append(h.watches, t)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.watches = slices.DeleteFunc(h.watches, func(w *Trace) bool { return w == t })
		t.Duration = h.clock() - t.origin
	}
}

// enter makes a block that has been put in a cache count in the history.
func (b *Block) enter() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entered = true
	b.recount()
}

// recount tells the history of a change in the block's size. The block's lock is held.
func (b *Block) recount() {
	var size int64
	if b.entered && !b.released.Load() {
		size = b.memory.Load() + b.disk.Load()
	}
	if size != b.counted {
		b.store.history.addBytes(size - b.counted)
		b.counted = size
	}
}
