package keyboard

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
)

func TestKeysSurviveAnyCutting(t *testing.T) {
	want := []string{"a", "😀", "\x1b[1;5C", "\x1bOA", "\x1bb", "\x1b\r", pasteStart + "é\r\x1b[A" + pasteEnd, "\x1b", "\x1b[A", "\x1b"}
	all := strings.Join(want, "")
	for _, source := range []io.Reader{strings.NewReader(all), iotest.OneByteReader(strings.NewReader(all))} {
		synctest.Test(t, func(t *testing.T) {
			var got []string
			for k := New(source); ; {
				key, err := k.Key(t.Context())
				if err != nil {
					break
				}
				got = append(got, key)
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCancelledReadLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		k := New(r)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			_, _ = io.WriteString(w, "ha")
			synctest.Wait()
			cancel()
		}()
		if _, err := k.Line(ctx); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		go func() { _, _ = io.WriteString(w, "lf\n") }()
		if line, err := k.Line(t.Context()); line != "half\n" || err != nil {
			t.Errorf("got %q, %v", line, err)
		}
	})
}
