package parquet

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// sparkSchemaKey is where Spark looks in a footer for the types that Parquet cannot express, such as its vectors.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// UserDefined is a struct that Spark knows as a user-defined type.
type UserDefined interface {
	// SparkClasses names the type in Scala and in Python.
	SparkClasses() (scala, python string)
}

var sparkScalars = map[reflect.Kind]string{
	reflect.Bool: "boolean", reflect.Int8: "byte", reflect.Int32: "integer", reflect.Int64: "long",
	reflect.Float32: "float", reflect.Float64: "double", reflect.String: "string",
}

type object = map[string]any

func sparkSchema(row reflect.Type) (string, error) {
	described, err := sparkType(row)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(described)
	return string(text), err
}

// sparkType returns the JSON of Spark's type: a name or an object.
func sparkType(t reflect.Type) (any, error) {
	switch t.Kind() {
	case reflect.Pointer:
		return sparkType(t.Elem())
	case reflect.Slice:
		element, err := sparkType(t.Elem())
		return object{"type": "array", "elementType": element, "containsNull": false}, err
	case reflect.Struct:
		return sparkStruct(t)
	}
	if name, ok := sparkScalars[t.Kind()]; ok {
		return name, nil
	}
	return nil, fmt.Errorf("a column of %v has no type in Spark", t)
}

func sparkStruct(t reflect.Type) (object, error) {
	var fields []object
	for f := range t.Fields() {
		described, err := sparkType(f.Type)
		if err != nil {
			return nil, err
		}
		name, flags, _ := strings.Cut(f.Tag.Get("parquet"), ",")
		nullable := f.Type.Kind() == reflect.Pointer || strings.Contains(flags, "optional")
		fields = append(fields, object{"name": name, "type": described, "nullable": nullable, "metadata": object{}})
	}
	described := object{"type": "struct", "fields": fields}
	if udt, ok := reflect.Zero(t).Interface().(UserDefined); ok {
		scala, python := udt.SparkClasses()
		return object{"type": "udt", "class": scala, "pyClass": python, "sqlType": described}, nil
	}
	return described, nil
}
