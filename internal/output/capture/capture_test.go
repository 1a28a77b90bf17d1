package capture

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// record returns what body prints, by stream.
func record(t *testing.T, body func(c *Capture, sofar func(stream string) string)) map[string]string {
	t.Helper()
	var mu sync.Mutex
	got := map[string]string{}
	c, err := Start(func(stream, text string) {
		mu.Lock()
		defer mu.Unlock()
		got[stream] += text
	})
	if err != nil {
		t.Fatal(err)
	}
	body(c, func(stream string) string {
		mu.Lock()
		defer mu.Unlock()
		return got[stream]
	})
	if err := c.Close(); err != nil {
		t.Fatal(err)
	}
	c.Flush()
	return got
}

func TestFlushDeliversEverythingWritten(t *testing.T) {
	record(t, func(c *Capture, sofar func(string) string) {
		want := ""
		for i := range 40 {
			text := strings.Repeat("é😀", i*i*10)
			want += text
			fmt.Print(text)
			c.Flush()
			if got := sofar(Stdout); got != want {
				t.Errorf("flush %d: %d bytes delivered, want %d", i, len(got), len(want))
			}
		}
	})
}

func TestCloseRestores(t *testing.T) {
	stdout, stderr, logWriter := os.Stdout, os.Stderr, log.Writer()
	got := record(t, func(*Capture, func(string) string) {
		fmt.Print("out\xf0")
		fmt.Fprint(os.Stderr, "err ")
		log.Print("logged")
	})
	if got[Stdout] != "out\xf0" || !strings.HasPrefix(got[Stderr], "err ") || !strings.HasSuffix(got[Stderr], "logged\n") {
		t.Errorf("got %q", got)
	}
	if os.Stdout != stdout || os.Stderr != stderr || log.Writer() != logWriter {
		t.Error("the streams were not restored")
	}
}

func TestClosedStreamIsReopened(t *testing.T) {
	got := record(t, func(c *Capture, _ func(string) string) {
		fmt.Print("before ")
		os.Stdout.Close()
		c.Flush()
		fmt.Print("after")
		os.Stderr.Close()
	})
	if got[Stdout] != "before after" {
		t.Errorf("got %q", got)
	}
}

func TestDecoderWhereverReadsAreCut(t *testing.T) {
	const marker = "\xffMARK"
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		want := strings.Repeat("aé€😀", 1+rng.IntN(4))
		at := rng.IntN(len(want) + 1)
		input := want[:at] + marker + want[at:] + marker
		got, marks := "", 0
		d := decoder{marker: []byte(marker), mark: func() { marks++ }, text: func(s string) {
			if !utf8.ValidString(s) {
				t.Fatalf("delivered %q", s)
			}
			got += s
		}}
		for input != "" {
			n := 1 + rng.IntN(min(len(input), 7))
			d.write([]byte(input[:n]))
			input = input[n:]
		}
		if got != want || marks != 2 {
			t.Fatalf("got %q and %d marks, want %q and 2", got, marks, want)
		}
	}
}

func BenchmarkFlush(b *testing.B) {
	c, err := Start(func(string, string) {})
	if err != nil {
		b.Fatal(err)
	}
	defer c.Close()
	for b.Loop() {
		c.Flush()
	}
}
