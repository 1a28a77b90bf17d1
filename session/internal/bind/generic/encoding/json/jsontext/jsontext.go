//go:build go1.27

// Package jsontext holds the bodies that cells run for the generic code of package encoding/json/jsontext.
package jsontext

import (
	"encoding/json/jsontext"

	"github.com/sluice/sluice/session/internal/bind/assist/jsonv2"
)

// AppendFormat stands for jsontext.AppendFormat.
func AppendFormat[Bytes ~[]byte | ~string](dst []byte, src Bytes, opts ...jsontext.Options) ([]byte, error) {
	return jsonv2.AppendFormat(dst, []byte(src), opts)
}

// AppendQuote stands for jsontext.AppendQuote.
func AppendQuote[Bytes ~[]byte | ~string](dst []byte, src Bytes) ([]byte, error) {
	return jsonv2.AppendQuote(dst, []byte(src))
}

// AppendUnquote stands for jsontext.AppendUnquote.
func AppendUnquote[Bytes ~[]byte | ~string](dst []byte, src Bytes) ([]byte, error) {
	return jsonv2.AppendUnquote(dst, []byte(src))
}
