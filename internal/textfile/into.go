package textfile

import "unsafe"

// Into adapts a function that returns a row to [Parser].
func Into[T any](parse func(record string) (T, bool, error)) func(string, unsafe.Pointer) (bool, error) {
	return func(record string, row unsafe.Pointer) (ok bool, err error) {
		*(*T)(row), ok, err = parse(record)
		return ok, err
	}
}
