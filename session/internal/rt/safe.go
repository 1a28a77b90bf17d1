package rt

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"reflect"
	"runtime/pprof"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
)

// substitutes maps the code of a function that could end the process, or outlast an interrupt, to one that cannot.
// Keying by code covers every spelling: an alias, a function value, a method value, an interface, an embedded field.
var substitutes = map[uintptr]unsafe.Pointer{}

func substitute[F any](original, safe F) {
	substitutes[reflect.ValueOf(original).Pointer()] = goruntime.Word(safe)
	name := goruntime.FuncName(goruntime.Word(original))
	substitutedNames[name[strings.LastIndexByte(name, '.')+1:]] = true
}

var substitutedNames = map[string]bool{}

// MaySubstitute reports whether a method of this name can be one that Safe replaces.
func MaySubstitute(name string) bool { return substitutedNames[name] }

// Safe returns the function that cells call in place of fn, and whether it is another one.
func Safe(fn unsafe.Pointer) (unsafe.Pointer, bool) {
	if safe, ok := substitutes[goruntime.Code(fn)]; ok {
		return safe, true
	}
	return fn, false
}

func init() {
	substitute(os.Exit, exit)
	substitute(syscall.Exit, exit)
	substitute(log.Fatal, func(v ...any) { fatal(log.Default(), fmt.Sprint(v...)) })
	substitute(log.Fatalln, func(v ...any) { fatal(log.Default(), fmt.Sprintln(v...)) })
	substitute(log.Fatalf, func(format string, v ...any) { fatal(log.Default(), fmt.Sprintf(format, v...)) })
	substitute((*log.Logger).Fatal, func(l *log.Logger, v ...any) { fatal(l, fmt.Sprint(v...)) })
	substitute((*log.Logger).Fatalln, func(l *log.Logger, v ...any) { fatal(l, fmt.Sprintln(v...)) })
	substitute((*log.Logger).Fatalf, func(l *log.Logger, format string, v ...any) { fatal(l, fmt.Sprintf(format, v...)) })
	substitute(flag.Parse, func() { _ = parseFlags(flag.CommandLine, os.Args[min(1, len(os.Args)):]) })
	substitute((*flag.FlagSet).Parse, parseFlags)

	substitute(time.Sleep, sleep)
	substitute(bufio.NewScanner, func(r io.Reader) *bufio.Scanner { return bufio.NewScanner(haltingOn(r)) })
	substitute(json.NewDecoder, func(r io.Reader) *json.Decoder { return json.NewDecoder(haltingOn(r)) })
	substitute((*sync.Mutex).Lock, func(m *sync.Mutex) {
		if !m.TryLock() {
			acquire(m.TryLock, m.Lock, m.Unlock)
		}
	})
	substitute((*sync.RWMutex).Lock, func(m *sync.RWMutex) { acquire(m.TryLock, m.Lock, m.Unlock) })
	substitute((*sync.RWMutex).RLock, func(m *sync.RWMutex) { acquire(m.TryRLock, m.RLock, m.RUnlock) })
	substitute((*sync.Mutex).Unlock, func(m *sync.Mutex) {
		if m.TryLock() {
			m.Unlock()
			mustHold(m)
		}
		m.Unlock()
	})
	substitute((*sync.RWMutex).Unlock, func(m *sync.RWMutex) { mustHold(m); m.Unlock() })
	substitute((*sync.RWMutex).RUnlock, readUnlock)
	substitute((*sync.Cond).Wait, waitForSignal)
	substitute((*sync.WaitGroup).Go, goAndCount)

	// Asking for the thread puts it back among the labels, for the goroutines that compiled code starts next.
	substitute(pprof.SetGoroutineLabels, func(ctx context.Context) { pprof.SetGoroutineLabels(ctx); inherited() })
	substitute(pprof.Do, func(ctx context.Context, labels pprof.LabelSet, f func(context.Context)) {
		defer inherited()
		pprof.Do(ctx, labels, f)
	})
}

func exit(code int) {
	if code == 0 {
		end(Finished, "")
	}
	end(Exited, fmt.Sprintf("exit status %d", code))
}

func fatal(l *log.Logger, message string) {
	_ = l.Output(2, message)
	end(Exited, "exit status 1 (log.Fatal: "+strings.TrimSuffix(message, "\n")+")")
}

// end stops the whole cell without its deferred calls, as exiting stops a program.
func end(kind Kind, message string) {
	t := currentThread()
	t.skipDefers = true
	t.run.Stop(&Failure{Kind: kind, Message: message, Stack: t.stack(), Background: !t.main})
	t.halt()
}

func parseFlags(set *flag.FlagSet, args []string) error {
	if set.ErrorHandling() != flag.ExitOnError {
		return set.Parse(args)
	}
	set.Init(set.Name(), flag.ContinueOnError)
	defer set.Init(set.Name(), flag.ExitOnError)
	if err := set.Parse(args); errors.Is(err, flag.ErrHelp) {
		exit(0)
	} else if err != nil {
		exit(2)
	}
	return nil
}

func sleep(d time.Duration) {
	t := currentThread()
	select {
	case <-time.After(d):
	case <-t.run.ctx.Done():
		t.halt()
	}
}

// acquire gives a lock back if the cell was stopped while it waited, since nothing else would.
func acquire(try func() bool, lock, unlock func()) {
	if try() {
		return
	}
	lock()
	if t := currentThread(); t.run.stop != 0 && !t.cleaningUp() {
		unlock()
		t.halt()
	}
}

func mustHold(lock sync.Locker) {
	switch m := lock.(type) {
	case *sync.Mutex:
		if m.TryLock() {
			m.Unlock()
			Abort(Panicked, "fatal error: sync: unlock of unlocked mutex")
		}
	case *sync.RWMutex:
		if m.TryRLock() {
			m.RUnlock()
			Abort(Panicked, "fatal error: sync: Unlock of unlocked RWMutex")
		}
	}
}

func readUnlock(m *sync.RWMutex) {
	if !goruntime.HasReaders(m) {
		Abort(Panicked, "fatal error: sync: RUnlock of unlocked RWMutex")
	}
	m.RUnlock()
}

func waitForSignal(c *sync.Cond) {
	mustHold(c.L)
	c.Wait()
	if t := currentThread(); t.run.stop != 0 && !t.cleaningUp() {
		// A function that defers nothing would have unlocked by hand.
		if t.top == nil || len(t.top.deferred) == 0 {
			c.L.Unlock()
		}
		t.halt()
	}
}

func goAndCount(group *sync.WaitGroup, f func()) {
	group.Add(1)
	start := currentThread().child()
	go func() {
		defer group.Done()
		start().root(f)
	}()
}
