package parquet

import (
	"encoding/json"
	"strings"
	"time"
)

// sparkSchemaKey is where Spark looks in a footer for the types that Parquet cannot express, such as its vectors.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// UserDefined is a struct that Spark knows as a user-defined type.
type UserDefined interface {
	// SparkClasses names the type in Scala and in Python.
	SparkClasses() (scala, python string)
}

type object = map[string]any

func sparkSchema(root *column) string {
	text, err := json.Marshal(root.sparkType())
	must(err)
	return string(text)
}

var sparkIntegers = map[int]string{8: "byte", 16: "short", 32: "integer", 64: "long", 128: "decimal(20,0)"}

// sparkType returns the JSON of Spark's type: a name or an object.
func (c *column) sparkType() any {
	switch c.kind {
	case structKind:
		return c.sparkStruct()
	case listKind:
		return object{"type": "array", "elementType": c.children[0].sparkType(), "containsNull": c.children[0].optional}
	case mapKind:
		key, value := c.children[0].children[0], c.children[0].children[1]
		return object{"type": "map", "keyType": key.sparkType(), "valueType": value.sparkType(), "valueContainsNull": value.optional}
	case intKind:
		return sparkIntegers[c.bits]
	case uintKind:
		return sparkIntegers[2*c.bits]
	case textKind:
		return "string"
	case bytesKind:
		return "binary"
	case durationKind:
		return "interval day to second"
	case timeKind:
		if c.unit == day {
			return "date"
		}
		return "timestamp"
	default: // Booleans and floating-point numbers have Parquet's names.
		return strings.ToLower(c.physical.String())
	}
}

func (c *column) sparkStruct() object {
	var fields []object
	for _, child := range c.children {
		fields = append(fields, object{"name": child.name, "type": child.sparkType(), "nullable": child.optional, "metadata": object{}})
	}
	described := object{"type": "struct", "fields": fields}
	if c.spark != nil {
		scala, python := c.spark.SparkClasses()
		return object{"type": "udt", "class": scala, "pyClass": python, "sqlType": described}
	}
	return described
}

// applySparkSchema finds the intervals, which Spark stores as bare integers.
func applySparkSchema(root *column, text string) {
	var schema struct{ Fields []object }
	if !strings.Contains(text, `"interval `) || json.Unmarshal([]byte(text), &schema) != nil {
		return
	}
	for i, field := range schema.Fields {
		name, _ := field["name"].(string)
		root.refine(i, name, sparkMeanings(nil, field["type"]))
	}
}

// sparkMeanings appends one for each leaf of a type.
func sparkMeanings(to []meaning, described any) []meaning {
	switch t := described.(type) {
	case string:
		if rest, ok := strings.CutPrefix(t, "interval "); ok && !strings.HasPrefix(rest, "year") && rest != "month" {
			return append(to, meaning{durationKind, time.Microsecond})
		}
		return append(to, meaning{})
	case object:
		fields, _ := t["fields"].([]any)
		for _, field := range fields {
			f, _ := field.(object)
			to = sparkMeanings(to, f["type"])
		}
		for _, part := range []string{"elementType", "keyType", "valueType", "sqlType"} {
			to = sparkMeanings(to, t[part])
		}
	}
	return to
}
