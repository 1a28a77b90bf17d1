package link

import "reflect"

// Variable returns the variable that has a name, or the zero Value.
func (l *Linker) Variable(name string) reflect.Value {
	l.mu.Lock()
	defer l.mu.Unlock()
	if v := l.names[name].variable; v != nil && v.Address != nil {
		return reflect.NewAt(v.Type, v.Address).Elem()
	}
	return reflect.Value{}
}

// Keep returns a function that gives a name back the variable that it has now, with its present value.
func (l *Linker) Keep(name string) (restore func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	v := l.names[name].variable
	if v == nil {
		return func() {}
	}
	address := v.Address
	if l.mirror {
		return func() { l.define(v, address) }
	}
	place, value := reflect.NewAt(v.Type, address).Elem(), reflect.New(v.Type).Elem()
	value.Set(place)
	return func() {
		place.Set(value)
		l.define(v, address)
	}
}
