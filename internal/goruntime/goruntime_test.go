package goruntime

import (
	"bytes"
	"context"
	"reflect"
	"runtime/pprof"
	"strings"
	"testing"
)

func TestThisGoIsAsBelieved(t *testing.T) {
	if err := Verify(); err != nil {
		t.Fatal(err)
	}
}

func TestFailedCheckNamesItsSubject(t *testing.T) {
	for _, holds := range []func() bool{func() bool { return false }, func() bool { return peek(1<<46) == 0 }} {
		if err := verify([]check{{"this", func() bool { return true }}, {"that", holds}}); err == nil || !strings.HasSuffix(err.Error(), "of that") {
			t.Errorf("got %v", err)
		}
	}
}

func TestVersionLeavesOutExperiments(t *testing.T) {
	for _, full := range []string{"go1.26.8", "go1.26.8-X:jsonv2,simd", "go1.26.8 X:jsonv2"} {
		if got := WithoutExperiments(full); got != "go1.26.8" {
			t.Errorf("%s gives %s", full, got)
		}
	}
}

func TestLocalAndProfilerLabelsLeaveEachOtherAlone(t *testing.T) {
	inChild := func() any {
		value := make(chan any)
		go func() { value <- Local() }()
		return <-value
	}
	SetLocal(7)
	HoldLocal(7)
	defer ReleaseLocal()
	pprof.Do(t.Context(), pprof.Labels("step", "one"), func(context.Context) {
		if own, inherited := Local(), inChild(); own != 7 || inherited != 7 {
			t.Errorf("got %v, and %v in a child", own, inherited)
		}
		var profile bytes.Buffer
		if err := pprof.Lookup("goroutine").WriteTo(&profile, 1); err != nil || !strings.Contains(profile.String(), `labels: {"step":"one"}`) {
			t.Errorf("the profile lacks the labels: %v\n%s", err, &profile)
		}
	})
	if ReleaseLocal(); Local() != nil {
		t.Error("the value outlived its release and its labels")
	}
}

func TestPanicIntoPassesArgumentsOfEveryKind(t *testing.T) {
	type wide struct {
		names [3]string
		x     float32
	}
	var got []any
	fn := func(a, b, c, d, e string, w wide, f float32, z complex128, p *any, small int8) [4]int {
		*p, got = recover(), []any{a, b, c, d, e, w, f, z, small}
		return [4]int{1, 2, 3, 4}
	}
	var recovered any
	want := []any{"a", "b", "c", "d", "e", wide{[3]string{"x", "y", "z"}, 1.5}, float32(2.5), 1 + 2i, int8(-3)}
	var args []reflect.Value
	for _, arg := range append(want[:8:8], &recovered, want[8]) {
		args = append(args, reflect.ValueOf(arg))
	}
	PanicInto("boom", reflect.TypeOf(fn), Word(fn), args)
	if recovered != "boom" || !reflect.DeepEqual(got, want) {
		t.Errorf("recovered %v with %v", recovered, got)
	}
}
