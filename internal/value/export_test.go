package value

import "reflect"

// AsLibrary has T judged as if another module had declared it. It must come before any other use of T.
func AsLibrary[T any]() {
	t := reflect.TypeFor[T]()
	rules.Store(t, libraryRule(t, "example.com/library"))
}
