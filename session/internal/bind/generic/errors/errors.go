// Package errors holds the bodies that cells run for the generic code of package errors.
package errors

import "errors"

// AsType stands for errors.AsType.
func AsType[E error](err error) (zero E, found bool) {
	var target E
	if errors.As(err, any(&target)) {
		return target, true
	}
	return zero, false
}
