package storage

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// reclaimer decides when to look for blocks that nothing can reach. Only the garbage collector knows them, and it is
// moved neither by a full disk nor by a full budget, and runs every two minutes in an idle process.
type reclaimer struct {
	due   atomic.Bool // Whether a job has begun since the last look.
	files atomic.Int64

	mu   sync.Mutex
	last time.Time
	cost time.Duration

	timerMu sync.Mutex
	timer   *time.Timer
	wait    time.Duration
	jobs    int
	stopped bool
}

// thrift is how many times longer than a collection the pause after it lasts.
const thrift = 20

// Reclaim releases the blocks that nothing can reach.
func (s *Store) Reclaim() {
	s.reclaimer.mu.Lock()
	defer s.reclaimer.mu.Unlock()
	s.reclaim()
}

// Reclaimed counts the files removed because nothing could reach them, by Reclaim or by the collector's own rounds.
func (s *Store) Reclaimed() int64 { return s.reclaimer.files.Load() }

func (b *Block) releaseUnreachable() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.path != "" {
		defer b.store.reclaimer.files.Add(1)
	}
	b.release()
}

func (s *Store) reclaim() {
	r, start, blocks := &s.reclaimer, time.Now(), s.blocks()
	runtime.GC()
	for _, b := range blocks {
		if b.owner.Value() == nil {
			b.releaseUnreachable()
		}
	}
	r.last, r.cost = time.Now(), time.Since(start)
	r.due.Store(false)
}

func (r *reclaimer) rested() bool { return time.Since(r.last) > thrift*r.cost }

// reclaimIfDue keeps dead shuffle output from pushing out live partitions. It reports whether it looked.
func (s *Store) reclaimIfDue() bool {
	r := &s.reclaimer
	if !r.due.Load() {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.due.Load() && r.rested() {
		s.reclaim()
	}
	return !r.due.Load()
}

// Busy marks the start of a job, and returns the function that marks its end. An idle store looks for unreachable
// blocks after a second, and then at doubling intervals until the collector's own rounds are as frequent.
func (s *Store) Busy() (done func()) {
	r := &s.reclaimer
	r.due.Store(true)
	r.timerMu.Lock()
	defer r.timerMu.Unlock()
	r.jobs++
	return func() {
		r.timerMu.Lock()
		defer r.timerMu.Unlock()
		r.jobs--
		s.remind(time.Second)
	}
}

func (s *Store) remind(wait time.Duration) {
	r := &s.reclaimer
	switch r.wait = wait; {
	case r.stopped || wait > 2*time.Minute:
	case r.timer == nil:
		r.timer = time.AfterFunc(wait, s.idle)
	default:
		r.timer.Reset(wait)
	}
}

func (s *Store) idle() {
	r := &s.reclaimer
	r.timerMu.Lock()
	quiet := r.jobs == 0
	if quiet {
		s.remind(2 * r.wait)
	}
	r.timerMu.Unlock()
	const worthwhile = 1 << 20
	if usage := s.Usage(); quiet && (usage.Disk > 0 || usage.Memory >= worthwhile) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.rested() {
			s.reclaim()
		}
	}
}

func (r *reclaimer) stop() {
	r.timerMu.Lock()
	defer r.timerMu.Unlock()
	if r.stopped = true; r.timer != nil {
		r.timer.Stop()
	}
}
