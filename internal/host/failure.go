package host

import "errors"

type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// Mark is deferred by an action, a fit or a save, with the address of its error. A cell that drops a marked error fails,
// however many of its own functions the error has passed through.
func Mark(err *error) {
	if *err != nil && Current() != nil && !Marked(*err) {
		*err = failure{*err}
	}
}

// Marked reports whether err is, or wraps, one that [Mark] has seen.
func Marked(err error) bool {
	_, found := errors.AsType[failure](err)
	return found
}
