package ship

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/sluice/sluice/internal/value"
)

// errorStandIn keeps an error's text, and as much as it can of what errors.Is and errors.As would find in it.
type errorStandIn struct {
	whole    any // The error itself, if it can travel.
	text     string
	sentinel bool
	causes   []error
}

// sentinels maps the text of each well-known error to the error, so that == still finds it.
var sentinels sync.Map

func init() {
	Sentinels(io.EOF, io.ErrUnexpectedEOF, context.Canceled, fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrClosed,
		fs.ErrInvalid, strconv.ErrSyntax, strconv.ErrRange, errors.ErrUnsupported)
}

// Sentinels has results of errors.New arrive as themselves.
func Sentinels(all ...error) {
	for _, err := range all {
		sentinels.LoadOrStore(err.Error(), err)
	}
}

var sentinelType = reflect.TypeOf(io.EOF)

func (p port) errorStandIn(err error) errorStandIn {
	t := reflect.TypeOf(err)
	if t == sentinelType || t == reflect.TypeFor[sentinel]() {
		if _, fromDriver := p.shelf.(*packing); fromDriver {
			Sentinels(err)
		}
		return errorStandIn{text: err.Error(), sentinel: true}
	}
	if value.HasContent(t) && Check(err) == nil {
		return errorStandIn{whole: err}
	}
	s := errorStandIn{text: err.Error()}
	switch wrapper := err.(type) { //nolint:errorlint // Only this link of the chain is meant.
	case interface{ Unwrap() error }:
		if cause := wrapper.Unwrap(); cause != nil {
			s.causes = []error{cause}
		}
	case interface{ Unwrap() []error }:
		s.causes = wrapper.Unwrap()
	}
	return s
}

func (s errorStandIn) restore() error {
	switch known, ok := sentinels.Load(s.text); {
	case s.whole != nil:
		return s.whole.(error)
	case !s.sentinel:
		return &described{s.text, s.causes}
	case ok:
		return known.(error)
	}
	return sentinel(s.text)
}

// sentinel is another process's result of errors.New. It matches this one's by its text.
type sentinel string

func (s sentinel) Error() string { return string(s) }

func (s sentinel) Is(target error) bool {
	return reflect.TypeOf(target) == sentinelType && target.Error() == string(s)
}

// described is an error of a type that cannot travel.
type described struct {
	text   string
	causes []error
}

func (d *described) Error() string   { return d.text }
func (d *described) Unwrap() []error { return d.causes }

// Is matches a cause by its content, since a pointer that has travelled no longer equals the sentinel it came from.
func (d *described) Is(target error) bool {
	return reflect.TypeOf(target) != sentinelType &&
		slices.ContainsFunc(d.causes, func(cause error) bool { return reflect.DeepEqual(cause, target) })
}
