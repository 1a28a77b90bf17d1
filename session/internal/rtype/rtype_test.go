package rtype

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
)

func stringMethod(text func(receiver unsafe.Pointer) string) Method {
	return Method{Name: "String", Type: reflect.TypeFor[func() string](), OnValue: true,
		Call: func(args []reflect.Value) []reflect.Value {
			return []reflect.Value{reflect.ValueOf(text(args[0].UnsafePointer()))}
		}}
}

func named(name string, underlying reflect.Type) *Forged {
	f := NewNamed("main", "main."+name, underlying, 4)
	f.Complete(underlying)
	return f
}

func TestNamedTypeOfEveryKind(t *testing.T) {
	for _, model := range []any{
		1, "", 1.5, []int{}, [2]int{}, map[int]int{}, make(chan int), func(int, ...string) error { return nil },
		struct{ A, B int }{}, struct{ P *int }{},
	} {
		f := named("T", reflect.TypeOf(model))
		if _, err := f.SetMethods([]Method{stringMethod(func(unsafe.Pointer) string { return "tee" })}); err != nil {
			t.Fatal(err)
		}
		value := reflect.ValueOf(model).Convert(f.Type)
		direct := f.Type.Method(0).Func.Call([]reflect.Value{value})[0]
		got := fmt.Sprintf("%T %v %v %v %s", value.Interface(), value, reflect.New(f.Type), direct, f.Type.PkgPath())
		if want := "main.T tee tee tee main"; got != want {
			t.Errorf("named %T: got %q, want %q", model, got, want)
		}
	}
}

func TestMethodAddedAfterUse(t *testing.T) {
	f := named("Day", reflect.TypeFor[int]())
	day := reflect.ValueOf(3).Convert(f.Type).Interface()
	// Enough prints for the caches of fmt's type switches to fill.
	expect := func(want string) {
		t.Helper()
		for range 50000 {
			if got := fmt.Sprint(day); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
	set := func(methods ...Method) {
		if _, err := f.SetMethods(methods); err != nil {
			t.Fatal(err)
		}
		if !f.ForgetAssertions() {
			t.Fatal("the runtime's caches were not found")
		}
	}
	expect("3")
	set(stringMethod(func(p unsafe.Pointer) string { return fmt.Sprint("day ", *(*int)(p)) }))
	expect("day 3")
	set()
	expect("3")
}

func TestEmbeddedAndHiddenFields(t *testing.T) {
	base := named("base", reflect.TypeFor[struct{ ID int }]())
	outer := StructOf([]reflect.StructField{
		{Name: "base", PkgPath: "main", Type: base.Type, Anonymous: true},
		{Name: "hidden", PkgPath: "main", Type: reflect.TypeFor[int]()},
	}, 0)
	zero := reflect.Zero(outer).Interface()
	encoded, err := json.Marshal(zero)
	if got, want := fmt.Sprintf("%s %v %+v %[3]T", encoded, err, zero),
		`{"ID":0} <nil> {base:{ID:0} hidden:0} struct { main.base; hidden int }`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInterfaceOf(t *testing.T) {
	iface := InterfaceOf([]Method{{Name: "Error", Type: reflect.TypeFor[func() string]()}})
	if goruntime.Tab(iface, goruntime.Descriptor(reflect.TypeFor[*json.SyntaxError]())) == nil {
		t.Error("*json.SyntaxError does not implement", iface)
	}
	if goruntime.Tab(iface, goruntime.Descriptor(reflect.TypeFor[int]())) != nil {
		t.Error("int implements", iface)
	}
}
