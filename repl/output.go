package repl

import (
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/internal/output/mime"
)

// stream is standard output or standard error as the process was given it.
type stream struct {
	file   *os.File
	screen *console.Screen // nil unless the file is a terminal that can move its cursor
}

func (s stream) print(text string) {
	if s.screen != nil {
		s.screen.Print(text)
	} else {
		_, _ = io.WriteString(s.file, text)
	}
}

// printLines starts on a new line where that can be done without changing a file's contents.
func (s stream) printLines(lines string) {
	if s.screen != nil {
		s.screen.PrintLines(lines)
	} else {
		s.print(lines)
	}
}

// output puts all that cells print and display in its place.
type output struct {
	stdout, stderr stream
	progress       *console.Progress
	capture        *capture.Capture // nil if there is no terminal
	merged         *os.File         // what os.Stderr was last pointed at, if it shares a terminal with os.Stdout

	mu       sync.Mutex
	live     []mime.Bundle // displays that may yet change, oldest first
	pictures pictures
}

func newOutput(interactive bool) (_ *output, err error) {
	o := &output{stdout: stream{file: os.Stdout}, progress: console.NewProgress(os.Stderr)}
	o.stderr = stream{os.Stderr, o.progress.Screen()}
	if o.pictures.protocol, err = chooseProtocol(os.Getenv); err != nil {
		return nil, err
	}
	if console.Capable(os.Stdout) {
		if o.stdout.screen = o.stderr.screen; o.stdout.screen == nil {
			o.stdout.screen = console.NewScreen(os.Stdout)
		}
	}
	if !interactive && o.stdout.screen == nil && o.stderr.screen == nil {
		return o, nil
	}
	shared := isTerminal(os.Stdout) && isTerminal(os.Stderr)
	o.capture, err = capture.Start(func(name, text string) {
		if name == capture.Stdout {
			o.stdout.print(text)
		} else {
			o.stderr.print(text)
		}
	})
	if err == nil && shared {
		o.merge()
	}
	return o, err
}

// merge sends both streams through one pipe, which keeps their order.
func (o *output) merge() {
	o.merged, os.Stderr = os.Stdout, os.Stdout
	log.SetOutput(os.Stdout)
}

func (o *output) flush() {
	if o.capture != nil {
		o.capture.Flush()
	}
}

func (o *output) close() error {
	o.settle()
	o.progress.Clear()
	if o.capture == nil {
		return nil
	}
	return o.capture.Close()
}

// show keeps a display that can change under the scrolling text, until settle.
func (o *output) show(b mime.Bundle) {
	o.flush()
	if b.Progress != nil {
		o.progress.Show(b)
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if b.ID == "" {
		o.stdout.printLines(o.render(b))
		return
	}
	if i := slices.IndexFunc(o.live, func(l mime.Bundle) bool { return l.ID == b.ID }); i >= 0 {
		o.live[i] = b
	} else {
		o.live = append(o.live, b)
	}
	if screen := o.stdout.screen; screen != nil {
		screen.Set(b.ID, func(width int) (rows []string) {
			for line := range strings.SplitSeq(strings.TrimSuffix(b.Text(width), "\n"), "\n") {
				rows = append(rows, console.Cut(line, width))
			}
			return rows
		})
	}
}

// settle waits for what has been printed, and prints the last state of each display that could change.
func (o *output) settle() {
	o.flush()
	if o.merged != nil && o.merged == os.Stderr {
		if _, err := o.merged.Stat(); err != nil { // A cell closed it, and the capture has made another os.Stdout.
			o.merge()
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, b := range o.live {
		if screen := o.stdout.screen; screen != nil {
			screen.Fold(b.ID, "")
		}
		o.stdout.printLines(o.render(b))
	}
	o.live = nil
}

// render returns a display as whole lines.
func (o *output) render(b mime.Bundle) string {
	text := strings.TrimSuffix(b.Text(console.Columns(o.stdout.file)), "\n") + "\n"
	if isTerminal(o.stdout.file) {
		text = console.Visible(text)
	}
	if b.Data[mime.PNG] == nil {
		return text
	}
	if screen := o.stdout.screen; screen != nil && o.pictures.protocol != nil {
		columns, _ := screen.Size()
		if picture, err := o.pictures.draw(b, columns); err == nil {
			return picture + "\n"
		}
	}
	path, err := o.pictures.save(b.Data[mime.PNG])
	if err != nil {
		o.stderr.printLines(fmt.Sprintln("cannot save the picture:", err))
		return text
	}
	return text + "Saved as " + path + "\n"
}
