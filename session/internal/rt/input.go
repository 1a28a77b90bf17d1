package rt

import (
	"bufio"
	"io"
	"os"

	"github.com/sluice/sluice/internal/host"
)

// halting ends a stopped cell inside the read that the interrupt has cut short. A scanner or a decoder that was told
// of that end of file would remember it, and read nothing in later cells.
type halting struct{ io.Reader }

// haltingOn wraps what may be standard input.
func haltingOn(r io.Reader) io.Reader {
	if _, buffered := r.(*bufio.Reader); buffered || r == io.Reader(os.Stdin) {
		return halting{r}
	}
	return r
}

func (h halting) Read(p []byte) (int, error) {
	n, err := h.Reader.Read(p)
	if t, _ := host.Current().(*thread); err != nil && n == 0 && t != nil && t.owned() && t.run.ctx.Err() != nil && !t.cleaningUp() {
		t.halt()
	}
	return n, err
}
