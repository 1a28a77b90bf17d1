// Package ship sends values to other processes of this program, which may have been built for another platform.
//
// Package value writes whatever has content. This one finds a stand-in for each thing that has only an identity: a
// type, a function, an error, or an object that is shared. It refuses the rest.
package ship

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// Preamble is something that every worker must do, once, before later tasks.
type Preamble interface{ Apply() error }

// Handles finds stand-ins for the engine's own objects. Each method returns nil for what is not its business.
type Handles interface {
	StandIn(object any) any
	Restore(standIn any) any
}

// port is one end of one journey. Without a shelf, shared objects are copied in line.
type port struct {
	shelf   shelf
	handles Handles
}

func (p port) pack(v any) ([]byte, error) { return value.Export(nil, batch.Of([]any{v}), p) }

func (p port) unpack(data []byte) (any, error) {
	one, _, err := value.Import(batch.TypeOf(reflect.TypeFor[any]()), 1, data, p)
	if err != nil {
		return nil, err
	}
	return batch.View[any](one)[0], nil
}

// Check says why a value cannot travel, or returns nil.
func Check(v any) error {
	_, err := port{}.pack(v)
	return err
}

// Copy returns what another process would receive.
func Copy(v any) (any, error) {
	data, err := port{}.pack(v)
	if err != nil {
		return nil, err
	}
	return port{}.unpack(data)
}

// AppendRows adds a batch to a frame, which is the unit that Spark stores and moves.
func AppendRows(frame []byte, rows batch.Batch) ([]byte, error) {
	return value.Export(binary.AppendUvarint(frame, uint64(rows.Len)), rows, port{})
}

// ReadRows returns the first batch of a frame, and the rest of the frame.
func ReadRows(frame []byte, row *batch.Type) (batch.Batch, []byte, error) {
	n, width := binary.Uvarint(frame)
	return value.Import(row, int(n), frame[width:], port{})
}

// Stand-ins that need no more than a field.
type (
	typeName string
	rowsOf   struct{ slice any }
	// Zone is the content of a time.Location.
	Zone      time.Location
	namedZone string
)

// LocalZone returns the rules of this process's time zone.
func LocalZone() *Zone {
	_ = time.Local.String() // It is loaded at its first use.
	return (*Zone)(time.Local)
}

// Apply makes the zone this process's own, so that local times read as they do on the driver.
func (z *Zone) Apply() error {
	*LocalZone() = *z
	return nil
}

// StandIn implements value.Foreign.
func (p port) StandIn(v reflect.Value) (any, error) {
	switch {
	case v.Kind() == reflect.Func:
		return funcStandIn(v)
	case v.Kind() == reflect.Pointer && value.IsShared(v.Type().Elem()):
		return p.share(v)
	}
	switch object := v.Interface().(type) {
	case error:
		return p.errorStandIn(object), nil
	case reflect.Type:
		name, err := p.TypeName(object)
		return typeName(name), err
	case *batch.Type:
		name, err := p.TypeName(object.Go)
		return typeName(name), err
	case batch.Batch:
		return rowsOf{object.Value().Interface()}, nil
	case *time.Location:
		if object == time.Local || object == time.UTC {
			return namedZone(map[bool]string{true: "Local", false: "UTC"}[object == time.Local]), nil
		}
		return (*Zone)(object), nil
	}
	if p.handles != nil {
		if standIn := p.handles.StandIn(v.Interface()); standIn != nil {
			return standIn, nil
		}
	}
	if value.IsDriver(v.Type()) {
		return nil, errors.New("it holds a data set or a context, which only the driver can use; Join the data sets, or Broadcast the rows")
	}
	if part, reason := value.LocalPart(v.Type()); part == v.Type() && part.Kind() == reflect.Struct {
		return nil, fmt.Errorf("a %v %s", part, reason)
	}
	if value.IsOpaque(v.Type()) {
		return nil, fmt.Errorf("a %v cannot be rebuilt in another process, since its package gives it no encoding", v.Type())
	}
	return nil, fmt.Errorf("a %v means nothing in another process", v.Type())
}

// Restore implements value.Foreign.
func (p port) Restore(standIn any, t reflect.Type) (reflect.Value, error) {
	switch {
	case t.Kind() == reflect.Func:
		return restoreFunc(standIn, t)
	case t.Kind() == reflect.Pointer && value.IsShared(t.Elem()):
		return p.unshare(standIn, t)
	}
	var object any
	switch s := standIn.(type) {
	case errorStandIn:
		object = s.restore()
	case typeName:
		named, err := p.TypeNamed(string(s))
		if object = named; err != nil {
			return reflect.Value{}, err
		} else if t == reflect.TypeFor[*batch.Type]() {
			object = batch.TypeOf(named)
		}
	case rowsOf:
		object = batch.Of(s.slice)
	case namedZone:
		object = map[namedZone]*time.Location{"Local": time.Local, "UTC": time.UTC}[s]
	case *Zone:
		object = (*time.Location)(s)
	default:
		object = p.handles.Restore(standIn)
	}
	return reflect.ValueOf(object), nil
}
