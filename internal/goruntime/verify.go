// Package goruntime holds every fact about Go's private layouts that Sluice relies on: type descriptors, method
// tables and their caches, function values, the function table, type links, goroutines and their labels, and locks.
//
// To support another release of Go, add it to releases, put what differs in a file like go127.go, and see that Verify
// and the tests pass.
package goruntime

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

var releases = []string{"go1.26", "go1.27"}

// Version returns the version of Go that built the program, such as go1.26.8, without the experiments that were on.
func Version() string { return WithoutExperiments(runtime.Version()) }

// WithoutExperiments cuts from a version of Go the list that GOEXPERIMENT adds.
func WithoutExperiments(full string) string {
	plain, _, _ := strings.Cut(full, "X:")
	return strings.TrimRight(plain, "- ")
}

// Release returns the release to which Version belongs, such as go1.26.
func Release() string {
	number, _, _ := strings.Cut(Version(), " ") // A vendor may add its name.
	return version.Lang(number)
}

func supported() bool { return entryPointSize > 0 && slices.Contains(releases, Release()) }

// Verify returns an error, which names what differs, unless the program's Go is as this package believes.
func Verify() error {
	if !supported() {
		return fmt.Errorf("cells need an executable built with %s for amd64 or arm64, and this one was built with %s for %s; "+
			"build it again with GOTOOLCHAIN=go1.27.3", strings.Join(releases, " or "), runtime.Version(), runtime.GOARCH)
	}
	// The checks change their goroutine's labels.
	result := make(chan error)
	go func() { result <- verify(checks()) }()
	return <-result
}

type check struct {
	subject string
	holds   func() bool
}

func verify(checks []check) error {
	debug.SetPanicOnFault(true)
	for _, c := range checks {
		if !passes(c.holds) {
			return fmt.Errorf("cells cannot run, because %s has changed the layout of %s", runtime.Version(), c.subject)
		}
	}
	return nil
}

func passes(holds func() bool) bool {
	defer func() { _ = recover() }()
	return holds()
}

// checks are in an order in which none relies on a later one.
func checks() []check {
	all := []check{{"type descriptors", headersHold}}
	for _, probe := range []marker{
		probeInt(0), probeArray{}, probeChan(nil), probeFunc(nil), probeMap{}, probeSlice{}, probeStruct{}, &probeStruct{},
	} {
		t := reflect.TypeOf(probe)
		all = append(all, check{fmt.Sprintf("the descriptor of a %v", t.Kind()), func() bool {
			u, methodsAt := headerOf(t).uncommon(), unsafe.Sizeof(uncommon{})+uintptr(len(parameters(t)))*word
			if t.Kind() == reflect.Struct {
				methodsAt += uintptr(t.NumField()) * unsafe.Sizeof(fieldEntry{})
			}
			return u.count == 1 && u.exported == 0 && uintptr(u.offset) == methodsAt
		}})
	}
	return append(all,
		check{"method tables", methodTablesHold},
		check{"function values", functionValuesHold},
		check{"the function table", functionTableHolds},
		check{"the record of the executable's data", dataHolds},
		check{"type links", func() bool { return slices.Contains(CompiledAs("os.File"), reflect.TypeFor[os.File]()) }},
		check{"the arguments of a deferred call", deferredCallsHold},
		check{"goroutines", func() bool { size := CurrentGoroutine().StackSize(); return size > 0 && size < 1<<16 }},
		check{"profiler labels", labelsHold},
		check{"sync.RWMutex", readersHold},
		check{"maps", mapsAreKnown},
		check{"os.File", fileHolds},
	)
}

type (
	marker      interface{ mark() int }
	probeInt    int
	probeArray  [2]int
	probeChan   chan int
	probeFunc   func(int) bool
	probeMap    map[int]int
	probeSlice  []int
	probeStruct struct {
		N int
		P *int
	}
)

func (n probeInt) mark() int  { return int(n) }
func (probeArray) mark() int  { return 0 }
func (probeChan) mark() int   { return 0 }
func (probeFunc) mark() int   { return 0 }
func (probeMap) mark() int    { return 0 }
func (probeSlice) mark() int  { return 0 }
func (probeStruct) mark() int { return 0 }

func headersHold() bool {
	t := reflect.TypeFor[probeStruct]()
	s, i := (*structDescriptor)(Descriptor(t)), (*interfaceDescriptor)(Descriptor(reflect.TypeFor[marker]()))
	return s.size == t.Size() && s.ptrBytes == 2*word && reflect.Kind(s.kind) == reflect.Struct &&
		s.flags&(flagUncommon|flagNamed) == flagUncommon|flagNamed && !Direct(t) && Direct(reflect.TypeFor[probeMap]()) &&
		len(s.fields) == 2 && s.fields[1].offset == word && s.fields[1].typ == headerOf(t.Field(1).Type) && len(i.methods) == 1
}

func methodTablesHold() bool {
	iface, descriptor, n := reflect.TypeFor[marker](), Descriptor(reflect.TypeFor[probeInt]()), probeInt(7)
	var m marker = n
	tab := (*Iface)(unsafe.Pointer(&m)).Tab
	method := TabMethod(tab, 0)
	return Dynamic(iface, tab) == descriptor && Tab(iface, descriptor) == tab &&
		(*(*func(*probeInt) int)(unsafe.Pointer(&method)))(&n) == m.mark()
}

func functionValuesHold() bool {
	c := reflect.ValueOf(Word)
	return Code(Word(Word)) == c.Pointer() && Static(Word(Word)) && CallableOf(MakeFunc(c.Type(), &c)) == &c
}

func functionTableHolds() bool {
	m, fn := executable(), Word(Word)
	first := (*runtime.Func)(unsafe.Pointer(&m.records[m.table[0].record]))
	return FuncName(fn) == runtime.FuncForPC(Code(fn)).Name() && first.Entry() <= Code(fn)
}

func dataHolds() bool {
	m, variable := executable(), uintptr(unsafe.Pointer(&releases))
	return uintptr(unsafe.Pointer(m.data)) <= variable && variable < uintptr(unsafe.Pointer(m.dataEnd))
}

func deferredCallsHold() (intact bool) {
	fn := func(s string, x float64, a [2]int) {
		intact = recover() != nil && s == "s" && x == 0.5 && a == [2]int{1, 2}
	}
	args := []reflect.Value{reflect.ValueOf("s"), reflect.ValueOf(0.5), reflect.ValueOf([2]int{1, 2})}
	PanicInto(errors.ErrUnsupported, reflect.TypeOf(fn), Word(fn), args)
	return intact
}

func labelsHold() bool {
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("k", "v")))
	return slices.Equal(*getLabels(), []label{{"k", "v"}})
}

func readersHold() bool {
	var free, read, written sync.RWMutex
	return read.TryRLock() && written.TryLock() && HasReaders(&read) && !HasReaders(&free) && !HasReaders(&written)
}

func fileHolds() (holds bool) {
	r, w, err := os.Pipe()
	if err != nil {
		return true // A lack of files says nothing about Go.
	}
	defer func() { _, _ = r.Close(), w.Close() }()
	conn, _ := r.SyscallConn()
	_ = conn.Read(func(uintptr) bool { holds = Reading(r); return true })
	return holds && !Reading(r) && unsafe.Sizeof(*r) == word
}
