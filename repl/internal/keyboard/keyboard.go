// Package keyboard reads standard input as keys or lines, in a way that can be cancelled without losing any.
package keyboard

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// A terminal in bracketed-paste mode puts these around pasted text.
const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

const (
	escape = 0x1b
	// escapeDelay tells the Escape key from the start of a sequence.
	escapeDelay = 100 * time.Millisecond
	// pasteDelay keeps a paste whose end was lost from swallowing every later key.
	pasteDelay = 3 * time.Second
)

type chunk struct {
	data []byte
	err  error
}

// Keyboard reads only when asked, so that other programs can use the terminal in between. A read that is cancelled
// goes on in the background, and the next caller gets its result. It is not for concurrent use.
type Keyboard struct {
	source  io.Reader
	unread  []byte
	reading chan chunk
}

// New returns a keyboard that reads from source.
func New(source io.Reader) *Keyboard { return &Keyboard{source: source} }

func (k *Keyboard) fill(ctx context.Context) error {
	if k.reading == nil {
		k.reading = make(chan chunk, 1)
		go func(result chan<- chunk) {
			buf := make([]byte, 4096)
			n, err := io.ReadAtLeast(k.source, buf, 1)
			result <- chunk{buf[:n], err}
		}(k.reading)
	}
	select {
	case c := <-k.reading:
		k.reading, k.unread = nil, append(k.unread, c.data...)
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *Keyboard) take(n int) string {
	text := string(k.unread[:n])
	k.unread = k.unread[n:]
	return text
}

// Line returns the next line with its newline or, at the end of the input, what is left and io.EOF.
func (k *Keyboard) Line(ctx context.Context) (string, error) {
	for searched := 0; ; {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if i := bytes.IndexByte(k.unread[searched:], '\n'); i >= 0 {
			return k.take(searched + i + 1), nil
		}
		searched = len(k.unread)
		if err := k.fill(ctx); err != nil && ctx.Err() == nil {
			return k.take(len(k.unread)), err
		}
	}
}

// Cook makes keys that were typed ahead at a raw terminal read as they would have at a cooked one.
func (k *Keyboard) Cook() { k.unread = bytes.ReplaceAll(k.unread, []byte("\r"), []byte("\n")) }

// Unread puts keys back.
func (k *Keyboard) Unread(keys string) { k.unread = append([]byte(keys), k.unread...) }

// NextIs reports whether a key has arrived already, and starts with one of the bytes given.
func (k *Keyboard) NextIs(first ...byte) bool {
	return len(k.unread) > 0 && slices.Contains(first, k.unread[0])
}

// Idle reports whether all that has arrived has been taken.
func (k *Keyboard) Idle() bool { return len(k.unread) == 0 }

// Key returns one character, one escape sequence or a whole paste, however the reads cut them.
func (k *Keyboard) Key(ctx context.Context) (string, error) {
	for {
		if n := keyLength(k.unread); n > 0 {
			return k.take(n), nil
		}
		wait, cancel := ctx, func() {}
		if bytes.HasPrefix(k.unread, []byte(pasteStart)) {
			wait, cancel = context.WithTimeout(ctx, pasteDelay)
		} else if k.NextIs(escape) {
			wait, cancel = context.WithTimeout(ctx, escapeDelay)
		}
		err := k.fill(wait)
		cancel()
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case err != nil && !k.Idle():
			return k.take(len(k.unread)), nil
		case err != nil:
			return "", err
		}
	}
}

// Pasted returns the text of a key that is a paste, and any other key as it is.
func Pasted(key string) (text string, isPaste bool) {
	text, isPaste = strings.CutPrefix(key, pasteStart)
	return strings.TrimSuffix(text, pasteEnd), isPaste
}

// keyLength is zero if b holds only part of a key.
func keyLength(b []byte) int {
	switch {
	case !utf8.FullRune(b):
		return 0
	case b[0] != escape:
		_, n := utf8.DecodeRune(b)
		return n
	case len(b) == 1:
		return 0
	case bytes.HasPrefix(b, []byte(pasteStart)):
		if i := bytes.Index(b, []byte(pasteEnd)); i >= 0 {
			return i + len(pasteEnd)
		}
		return 0
	case b[1] == '[' || b[1] == 'O':
		if i := bytes.IndexFunc(b[2:], func(r rune) bool { return r < '0' || r > '?' }); i >= 0 {
			return i + 3
		}
		return 0
	case b[1] == escape || b[1] >= utf8.RuneSelf:
		return 1
	}
	return 2
}
