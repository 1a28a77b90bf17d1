//go:build go1.27

// Package jsonv2 is package assist for encoding/json/v2 and jsontext. A type is given as a nil pointer to it.
//
// A function for one type becomes a function for any, which declines the values of other types.
package jsonv2

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
)

// AppendFormat is jsontext.AppendFormat.
func AppendFormat(dst, src []byte, opts []jsontext.Options) ([]byte, error) {
	return jsontext.AppendFormat(dst, src, opts...)
}

// AppendQuote is jsontext.AppendQuote.
func AppendQuote(dst, src []byte) ([]byte, error) { return jsontext.AppendQuote(dst, src) }

// AppendUnquote is jsontext.AppendUnquote.
func AppendUnquote(dst, src []byte) ([]byte, error) { return jsontext.AppendUnquote(dst, src) }

// Option is json.GetOption, given what the setter makes of a zero.
func Option(opts, which json.Options) (any, bool) {
	return json.GetOption(opts, func(any) json.Options { return which })
}

// MarshalTo is json.MarshalToFunc.
func MarshalTo(typ any, fn func(*jsontext.Encoder, any) error) *json.Marshalers {
	return json.MarshalToFunc(only(typ, true, fn))
}

// Marshal is json.MarshalFunc.
func Marshal(typ any, fn func(any) ([]byte, error)) *json.Marshalers {
	return MarshalTo(typ, func(e *jsontext.Encoder, v any) error {
		data, err := fn(v)
		if err != nil {
			return final(err)
		}
		return e.WriteValue(data)
	})
}

// UnmarshalFrom is json.UnmarshalFromFunc.
func UnmarshalFrom(typ any, fn func(*jsontext.Decoder, any) error) *json.Unmarshalers {
	return json.UnmarshalFromFunc(only(typ, false, fn))
}

// Unmarshal is json.UnmarshalFunc.
func Unmarshal(typ any, fn func([]byte, any) error) *json.Unmarshalers {
	return UnmarshalFrom(typ, func(d *jsontext.Decoder, v any) error {
		data, err := d.ReadValue()
		if err != nil {
			return err
		}
		return final(fn(data, v))
	})
}

// final keeps a function that may not decline a value from doing so.
func final(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return errors.New("a function of bytes may not return errors.ErrUnsupported")
	}
	return err
}

// only returns a function that is given the address of every value, and calls fn for those that the type stands for.
func only[Coder any](typ any, takesValues bool, fn func(*Coder, any) error) func(*Coder, any) error {
	t := reflect.TypeOf(typ).Elem()
	byAddress := t.Kind() == reflect.Interface || t.Kind() == reflect.Pointer && t.Name() == ""
	if !byAddress && (!takesValues || t.Kind() == reflect.Pointer) {
		panic(fmt.Sprintf("input type %v must be an interface type or an unnamed pointer type", t))
	}
	return func(coder *Coder, address any) error {
		var err error
		switch v := reflect.ValueOf(address); {
		case byAddress && (v.Type() == t || t.Kind() == reflect.Interface && v.Type().Implements(t)):
			err = fn(coder, address)
		case !byAddress && v.Type().Elem() == t:
			err = fn(coder, v.Elem().Interface())
		default:
			return errors.ErrUnsupported
		}
		if _, described := errors.AsType[*json.SemanticError](err); err == nil || described || errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		return &json.SemanticError{GoType: t, Err: err}
	}
}
