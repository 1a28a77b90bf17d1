package ship

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"github.com/sluice/sluice/internal/value/udf"
)

// shelf is where the shared objects of a journey are put and found.
type shelf interface {
	// put returns zero for an object that is to be copied in line.
	put(object reflect.Value) (id int64, err error)
	get(id int64, t reflect.Type) (reflect.Value, error)
}

// Stand-ins for shared objects.
type (
	shelved int64
	inLine  struct{ content any }
)

func (p port) share(object reflect.Value) (any, error) {
	if p.shelf != nil {
		if id, err := p.shelf.put(object); id != 0 || err != nil {
			return shelved(id), err
		}
	}
	return inLine{contentOf(object)}, nil
}

func (p port) unshare(standIn any, t reflect.Type) (reflect.Value, error) {
	if id, ok := standIn.(shelved); ok {
		return p.shelf.get(int64(id), t)
	}
	return arrive(standIn.(inLine).content, t), nil
}

// contentOf copies the fields that travel. The others may be in use.
func contentOf(object reflect.Value) any {
	content := reflect.New(object.Type().Elem())
	for field := range object.Type().Elem().Fields() {
		if field.Tag.Get("ship") != "-" && field.Type.Size() > 0 {
			at := func(v reflect.Value) reflect.Value {
				return reflect.NewAt(field.Type, unsafe.Add(v.UnsafePointer(), field.Offset)).Elem()
			}
			at(content).Set(at(object))
		}
	}
	return content.Elem().Interface()
}

// arrive gives content an address, and makes a function again.
func arrive(content any, pointer reflect.Type) reflect.Value {
	object := reflect.New(pointer.Elem())
	object.Elem().Set(reflect.ValueOf(content))
	if fn, ok := object.Interface().(*udf.Func); ok {
		if *fn = *fn.Remake.Func(); fn.Check == nil {
			fn.Check = watch(fn.Remake)
		}
	}
	return object
}

// Lazy holds a value that only the workers which ask for it are sent, and that they do not keep.
type Lazy struct {
	_     udf.Shared
	value any
	load  func() (any, error) `ship:"-"`
}

// NewLazy wraps a value.
func NewLazy(value any) *Lazy { return &Lazy{value: value} }

// Get returns the value.
func (l *Lazy) Get() (any, error) {
	if l.load != nil {
		return l.load()
	}
	return l.value, nil
}

// identity tells shared objects apart without keeping them alive.
type identity struct {
	address weak.Pointer[byte]
	typ     reflect.Type
}

// register maps objects to what is known of them, for as long as they live.
type register[T any] struct{ entries sync.Map }

func identify(object reflect.Value) identity {
	return identity{weak.Make((*byte)(object.UnsafePointer())), object.Type()}
}

func (r *register[T]) load(object reflect.Value) (known T, ok bool) {
	entry, ok := r.entries.Load(identify(object))
	known, _ = entry.(T)
	return known, ok
}

// store returns the entry that stands, and calls gone when the object has died.
func (r *register[T]) store(object reflect.Value, entry T, gone func()) T {
	key := identify(object)
	first, known := r.entries.LoadOrStore(key, entry)
	if !known {
		runtime.AddCleanup((*byte)(object.UnsafePointer()), func(key identity) { r.entries.Delete(key); gone() }, key)
	}
	return first.(T)
}

func pointerTo(t reflect.Type, address *byte) reflect.Value {
	return reflect.NewAt(t.Elem(), unsafe.Pointer(address))
}
