//go:build go1.27

// Package json holds the bodies that cells run for the generic code of package encoding/json/v2.
package json

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/sluice/sluice/session/internal/bind/assist/jsonv2"
)

// GetOption stands for json.GetOption.
func GetOption[T any](opts json.Options, setter func(T) json.Options) (T, bool) {
	var zero T
	value, present := jsonv2.Option(opts, setter(zero))
	typed, _ := value.(T)
	return typed, present
}

// MarshalFunc stands for json.MarshalFunc.
func MarshalFunc[T any](fn func(T) ([]byte, error)) *json.Marshalers {
	return jsonv2.Marshal((*T)(nil), func(v any) ([]byte, error) { return fn(v.(T)) })
}

// MarshalToFunc stands for json.MarshalToFunc.
func MarshalToFunc[T any](fn func(*jsontext.Encoder, T) error) *json.Marshalers {
	return jsonv2.MarshalTo((*T)(nil), func(e *jsontext.Encoder, v any) error { return fn(e, v.(T)) })
}

// UnmarshalFunc stands for json.UnmarshalFunc.
func UnmarshalFunc[T any](fn func([]byte, T) error) *json.Unmarshalers {
	return jsonv2.Unmarshal((*T)(nil), func(data []byte, v any) error { return fn(data, v.(T)) })
}

// UnmarshalFromFunc stands for json.UnmarshalFromFunc.
func UnmarshalFromFunc[T any](fn func(*jsontext.Decoder, T) error) *json.Unmarshalers {
	return jsonv2.UnmarshalFrom((*T)(nil), func(d *jsontext.Decoder, v any) error { return fn(d, v.(T)) })
}
