package runner

import (
	"reflect"
	"testing"

	"github.com/traefik/yaegi/interp"
)

func TestLayoutsAreYaegis(t *testing.T) {
	pointedToBy := func(t reflect.Type, name string) reflect.Type {
		field, _ := t.FieldByName(name)
		return field.Type.Elem()
	}
	for ours, theirs := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[program](): reflect.TypeFor[interp.Program](),
		reflect.TypeFor[node]():    pointedToBy(reflect.TypeFor[interp.Program](), "root"),
		reflect.TypeFor[frame]():   pointedToBy(reflect.TypeFor[interp.Interpreter](), "frame"),
	} {
		for field := range ours.Fields() {
			if actual, _ := theirs.FieldByName(field.Name); field.Name != "_" && (actual.Offset != field.Offset || actual.Type.Kind() != field.Type.Kind()) {
				t.Errorf("%v.%s is a %v at %d, and not a %v at %d", theirs, field.Name, actual.Type, actual.Offset, field.Type, field.Offset)
			}
		}
	}
}
