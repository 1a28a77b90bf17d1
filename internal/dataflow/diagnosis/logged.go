package diagnosis

import "time"

// Logged gives a pass what an event log tells in place of the rows: a time that includes that of its inputs, and
// whether the partition had been evicted.
func (p *Pass) Logged(spent time.Duration, evicted bool) {
	p.spent, p.pulled, p.evicted = spent, true, evicted
}
