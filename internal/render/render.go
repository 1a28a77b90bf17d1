// Package render turns any Go value into the forms that a front end can show.
package render

import (
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/mime"
)

// Value returns v in every form that suits it.
func Value(v any) mime.Bundle { return Values([]any{v}) }

// Values returns the results of one call as one bundle.
func Values(vs []any) mime.Bundle {
	parts := make([]string, len(vs))
	for i, v := range vs {
		parts[i] = fmt.Sprintf("%+v", v)
	}
	return mime.Plain(strings.Join(parts, " "))
}

// Text returns the text form of v.
func Text(v any) string { return string(Value(v).Data[mime.Text]) }
