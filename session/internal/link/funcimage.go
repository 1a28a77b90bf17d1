package link

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// closureImage is a function value of a cell as it travels.
type closureImage struct {
	Code *codeImage
	// Free points to each of rt.Closure.Free, under its real type.
	Free []any
}

// codeImage is a function with the versions of all that it refers to.
//
// A variable may hold a closure of the very code that uses it. That closure is made while Refs is still being read,
// so Refs comes last, and is not looked at before the code is first needed.
type codeImage struct {
	Session   string
	Place     place
	Arguments []reflect.Type
	// Refers says that there are Refs.
	Refers bool
	Refs   []refImage

	generation int      `ship:"-"`
	checked    bool     `ship:"-"`
	made       *rt.Code `ship:"-"`
}

// refImage stands for the thing numbered Index among those that a function mentions.
type refImage struct {
	Index int
	// Variable points to the variable, or else Code is set.
	Variable any
	Code     *codeImage
}

// requiredFunc is a function of a module that %require has loaded.
type requiredFunc struct{ Package, Name string }

func (r *requiredFunc) MakeFunc() (unsafe.Pointer, error) {
	if fn := bind.Symbol(r.Package, r.Name); fn != nil {
		return goruntime.Word(fn), nil
	}
	return nil, fmt.Errorf("the function %s is not here, since %%require could not load %s in this process", r.Name, r.Package)
}

func funcMaker(fn unsafe.Pointer) (ship.FuncMaker, error) {
	c := rt.ClosureOf(fn)
	if c == nil {
		if path, name, ok := bind.RequiredFunc(goruntime.Code(fn)); ok {
			return &requiredFunc{path, name}, nil
		}
		return nil, nil //nolint:nilnil // That is how ship is told to look for a compiled function.
	}
	origin, ok := c.Code.Origin.(*linked)
	if !ok || origin.linker.catalog == nil {
		return nil, errors.New("a function of a session that is not on a cluster")
	}
	image := &closureImage{}
	err := origin.linker.locked(func() {
		image.Code = origin.imaged()
		if !image.Code.checked && origin.linker.prepare != nil {
			// One in a broadcast or in a row has not been pinned, and so not examined.
			origin.linker.newWriteFinder().inClosure(origin)
			image.Code.checked = true
		}
		for i, free := range c.Free {
			image.Free = append(image.Free, reflect.NewAt(origin.Type(origin.fn.FreeVars[i].Type()), rtype.Spill(free)).Interface())
		}
	})
	return image, err
}

// imaged needs the lock. The image is kept, so that many closures of one function still share their code on arrival.
func (f *linked) imaged() *codeImage {
	l := f.linker
	if f.image != nil && f.image.generation == l.generation {
		return f.image
	}
	image := &codeImage{Session: l.session, Place: f.place, generation: l.generation}
	if f.env != nil {
		image.Arguments = f.env.Arguments
	}
	f.image = image
	if f.place.Library != "" {
		return image
	}
	complete := false
	defer func() {
		if !complete {
			// Other images may lead to this one.
			l.generation++
		}
	}()
	used := map[any]bool{}
	for _, symbol := range f.lowered().Symbols {
		used[symbol.Ref] = symbol.Ref != nil
	}
	for i, value := range mentioned(f.fn) {
		if ref := f.refTo(value); used[ref] {
			if r := imageOfRef(i, f.resolve(ref)); r.Code == nil || r.Code.Place.Library == "" {
				image.Refs = append(image.Refs, r)
			}
		}
	}
	image.Refers, complete = image.Refs != nil, true
	return image
}

func imageOfRef(index int, ref any) refImage {
	switch ref := ref.(type) {
	case *rt.Global:
		if ref.Address == nil {
			reify.Refuse("the variable %s did not travel with the task", ref.Name)
		}
		return refImage{Index: index, Variable: reflect.NewAt(ref.Type, ref.Address).Interface()}
	case *rt.Slot:
		return imageOfRef(index, ref.Code())
	}
	return refImage{Index: index, Code: originOf(ref.(*rt.Code)).imaged()}
}

// refTo returns the reference by which lowered code reaches something that it mentions, or nil if that is compiled.
func (b *body) refTo(value ssa.Value) any {
	if global, ok := value.(*ssa.Global); ok {
		if variable, _ := b.Variable(global); variable != nil {
			return variable
		}
		return nil
	}
	switch callee := b.Function(value.(*ssa.Function)); {
	case callee.Declared != nil:
		return callee.Declared
	case callee.Literal != nil:
		return callee.Literal
	}
	return nil
}

func (c *closureImage) MakeFunc() (fn unsafe.Pointer, err error) {
	err = inSession(c.Code.Session, func(l *Linker) {
		closure := &rt.Closure{Code: c.Code.code(l)}
		for _, free := range c.Free {
			v := reflect.ValueOf(free)
			closure.Free = append(closure.Free, rtype.At(rtype.Shape(v.Type().Elem()), v.UnsafePointer()))
		}
		fn = closure.Func()
	})
	return fn, err
}

// code needs the lock.
func (c *codeImage) code(l *Linker) *rt.Code {
	if c.made == nil {
		if c.made = l.codeAt(c.Place, c.Arguments); c.Refers {
			c.made = (&linked{body: originOf(c.made).body, arrived: c}).code()
		}
	}
	return c.made
}

// settle pins the references of a function that has arrived from another process. The first call needs the lock.
func (f *linked) settle() {
	if f.arrived == nil {
		return
	}
	values, pinned := mentioned(f.fn), map[any]any{}
	for _, r := range f.arrived.Refs {
		switch ref := f.refTo(values[r.Index]).(type) {
		case *rt.Global:
			pinned[ref] = &rt.Global{Name: ref.Name, Type: ref.Type, Address: goruntime.Word(r.Variable)}
		case *rt.Slot:
			slot := &rt.Slot{}
			slot.Set(r.Code.code(f.linker))
			pinned[ref] = slot
		case *rt.Code:
			pinned[ref] = r.Code.code(f.linker)
		}
	}
	f.pinned, f.arrived = pinned, nil
}
