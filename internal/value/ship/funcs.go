package ship

import (
	"fmt"
	"net/url"
	"path"
	"reflect"
	"regexp"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/funcs"
	"github.com/sluice/sluice/internal/value/udf"
)

// Stand-ins for compiled functions.
type (
	// code is a function that captures nothing, or a method value with a slice of its one receiver.
	code struct {
		symbol   goruntime.Symbol
		receiver any
	}
	// made is the result of a udf.Maker.
	made struct{ maker any }
)

// plain holds the functions without captures that have arrived, by symbol and by word.
var plain sync.Map

// methodValue matches the name of the compiler's wrapper for a method value of a type that is not generic.
var methodValue = regexp.MustCompile(`^([^\[]+)\.(?:\(\*([\pL\pN_]+)\)|([\pL\pN_]+))\.[\pL\pN_]+-fm$`)

func funcStandIn(v reflect.Value) (any, error) {
	word := goruntime.Word(v.Interface())
	if c := cells.Load(); c != nil {
		if maker, err := c.Func(word); maker != nil || err != nil {
			return maker, err
		}
	}
	symbol, ours := goruntime.SymbolOf(word)
	if _, arrived := plain.Load(word); arrived || goruntime.Static(word) {
		if !ours {
			return nil, fmt.Errorf("%s belongs to a module that was loaded later; call it from a function literal", path.Base(symbol.Name))
		}
		return code{symbol: symbol}, nil
	}
	switch maker := funcs.MakerOf(word).(type) {
	case nil:
	case funcs.Registered:
		return maker, maker.Check()
	default:
		return made{maker}, nil
	}
	if receiver := receiverOf(symbol.Name); ours && receiver != nil {
		one := reflect.MakeSlice(reflect.SliceOf(receiver), 1, 1)
		one.Index(0).Set(reflect.NewAt(goruntime.MethodValueLayout(receiver), word).Elem().Field(1))
		return code{symbol, one.Interface()}, nil
	}
	return nil, fmt.Errorf("the compiled function %s captures variables or is generic; declare it with engine.Register",
		path.Base(symbol.Name))
}

// watch returns a check that fails once a compiled function has changed what it was sent with, which the driver would
// never see. It returns nil if there is no such thing.
func watch(f udf.Remaker) func() error {
	if reflect.TypeOf(f).Kind() != reflect.Func {
		return nil
	}
	var held any
	standIn, _ := funcStandIn(reflect.ValueOf(f)) // It has just travelled.
	switch s := standIn.(type) {
	case funcs.Registered:
		held = s.Argument
	case code:
		held = s.receiver
	}
	if held == nil {
		return nil
	}
	one := batch.Of(held)
	before := value.Digest(one.Type.Go, one.Base)
	return func() error {
		if value.Digest(one.Type.Go, one.Base) != before {
			return fmt.Errorf("the function changed a worker's copy of the %v that it was sent with. "+
				"Return the value, or use an engine.Accumulator", one.Type.Go)
		}
		return nil
	}
}

// receiverOf returns the type of a method value's receiver, or nil if the symbol is anything else.
func receiverOf(symbol string) reflect.Type {
	match := methodValue.FindStringSubmatch(symbol)
	if match == nil {
		return nil
	}
	pkg, err := url.PathUnescape(match[1])
	all := compiledTypes(pkg + "." + match[2] + match[3])
	switch {
	case err != nil || len(all) != 1:
		return nil
	case match[2] != "":
		return reflect.PointerTo(all[0])
	}
	return all[0]
}

func restoreFunc(standIn any, t reflect.Type) (reflect.Value, error) {
	var word unsafe.Pointer
	var err error
	switch s := standIn.(type) {
	case funcs.Registered:
		if err = s.Check(); err == nil {
			word = remember(s.Build(), s)
		}
	case made:
		word = remember(reflect.ValueOf(s.maker).MethodByName("Make").Call(nil)[0], s.maker)
	case FuncMaker:
		word, err = s.MakeFunc()
	}
	return reflect.NewAt(t, unsafe.Pointer(&word)).Elem(), err
}

func remember(f reflect.Value, maker any) unsafe.Pointer {
	funcs.Remember(f.Interface(), maker)
	return goruntime.Word(f.Interface())
}

func (c code) MakeFunc() (unsafe.Pointer, error) {
	entry, ok := c.symbol.Entry()
	if !ok {
		return nil, fmt.Errorf("%s is not in this executable, so the driver and the worker are different programs", c.symbol.Name)
	}
	if c.receiver == nil {
		word, _ := plain.LoadOrStore(c.symbol, unsafe.Pointer(&entry))
		plain.Store(word, true)
		return word.(unsafe.Pointer), nil
	}
	receiver := reflect.ValueOf(c.receiver).Index(0)
	value := reflect.New(goruntime.MethodValueLayout(receiver.Type()))
	value.Elem().Field(0).SetUint(uint64(entry))
	value.Elem().Field(1).Set(receiver)
	return value.UnsafePointer(), nil
}
