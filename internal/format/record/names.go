package record

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// word ends at punctuation, and where a small letter is followed by a capital.
	word        = regexp.MustCompile(`\p{Lu}*[\p{Ll}\p{Lo}\p{Lm}\p{Nd}]+|[\p{Lu}\p{Lt}]+`)
	initialisms = strings.Fields("API CPU CSV DNS EAN GUID HTML HTTP HTTPS ID IMDB IP ISBN JSON SKU SQL TCP TMDB UDP UID URI URL UTC UUID VAT XML")
	signs       = strings.NewReplacer("%", " Percent ", "#", " Number ", "'", "", "’", "")
)

// FieldNames returns a distinct exported name, in Go's style, for each of some columns.
func FieldNames(columns []string) []string {
	names, uses := make([]string, len(columns)), map[string]int{}
	for i, column := range columns {
		base := Identifier(column)
		if base == "" {
			base = "Column" + strconv.Itoa(i+1)
		} else if len(columns) == 2 && base == "Present" {
			base = "IsPresent" // Or the struct could pass for an Optional.
		}
		names[i] = base
		for uses[names[i]] > 0 {
			uses[base]++
			names[i] = base + "_" + strconv.Itoa(uses[base])
		}
		uses[names[i]]++
	}
	return names
}

// Identifier returns an exported name made of the letters and digits of a text, or "" if it has none.
func Identifier(text string) string {
	var name strings.Builder
	for _, w := range word.FindAllString(signs.Replace(text), 32) {
		first, size := utf8.DecodeRuneInString(w)
		switch upper := strings.ToUpper(w); {
		case slices.Contains(initialisms, upper):
			w = upper
		case upper == "IDS":
			w = "IDs"
		case w == upper:
			w = string(first) + strings.ToLower(w[size:])
		default:
			w = string(unicode.ToUpper(first)) + w[size:]
		}
		name.WriteString(w)
	}
	if first, _ := utf8.DecodeRuneInString(name.String()); name.Len() > 0 && !unicode.IsUpper(first) {
		return "X" + name.String()
	}
	return name.String()
}

// StructOf makes a struct of fields that still have the names of their columns.
func StructOf(fields []reflect.StructField) reflect.Type {
	fields, columns := slices.Clone(fields), make([]string, len(fields))
	for i, f := range fields {
		columns[i] = f.Name
	}
	for i, name := range FieldNames(columns) {
		fields[i].Name = name
	}
	return reflect.StructOf(fields)
}
