package batch

import "unsafe"

// Into adapts a parser that returns a row to one that stores it in a batch.
func Into[T any](parse func(record string) (T, bool, error)) func(string, unsafe.Pointer) (bool, error) {
	return func(record string, row unsafe.Pointer) (ok bool, err error) {
		*(*T)(row), ok, err = parse(record)
		return ok, err
	}
}
