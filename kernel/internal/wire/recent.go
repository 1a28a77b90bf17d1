package wire

import "sync"

// remembered is the number of signatures kept, the same as in jupyter_client.
const remembered = 1 << 16

// recent is the set of the latest signatures.
type recent struct {
	mu     sync.Mutex
	set    map[string]bool
	ring   []string
	oldest int
}

// add reports whether the signature is new.
func (r *recent) add(signature string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.set[signature] {
		return false
	}
	if r.set == nil {
		r.set = map[string]bool{}
	}
	r.set[signature] = true
	if len(r.ring) < remembered {
		r.ring = append(r.ring, signature)
		return true
	}
	delete(r.set, r.ring[r.oldest])
	r.ring[r.oldest] = signature
	r.oldest = (r.oldest + 1) % remembered
	return true
}
