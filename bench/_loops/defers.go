import (
	"fmt"
	"sync"
)

type account struct {
	mu      sync.Mutex
	balance int
}

func (a *account) add(n int) (after int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer func() {
		if recover() != nil {
			after = -1
		}
	}()
	a.balance += n
	return a.balance
}

// %%
a, last := &account{}, 0
for i := range 20_000_000 {
	last = a.add(i % 5)
}
fmt.Println(last)
