package engine_test

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
)

// sparkCase is a program that was run on Spark 4.1.2, with its result or its error.
type sparkCase struct {
	Name   string
	Result json.RawMessage
	Error  string
}

// sparkErrors has, for each program that fails in both, what our error must say.
var sparkErrors = map[string]string{
	"slice_zero_partitions":  "partitions must be from 1",
	"empty_reduce":           "the data set is empty",
	"empty_first":            "the data set is empty",
	"empty_max":              "the data set is empty",
	"zip_partition_mismatch": "2 and 3 partitions",
	"zip_length_mismatch":    "different numbers of rows",
	"histogram_empty":        "the data set is empty",
	"histogram_nan":          "NaN or infinite",
	"sample_bad_fraction":    "1.5",
	"nested_rdd":             "an action cannot run inside",
	"task_failure":           "partition 1, element 3: panic: runtime error: integer divide by zero",
	"save_over_existing":     "exists",
}

// sparkDifferences has our result wherever it is not Spark's. Each is explained in docs/engine.md.
var sparkDifferences = map[string]string{
	"zipWithIndex_runs_a_job":        `0`,
	"persist_same_level":             `"MemoryOnly"`,
	"persist_changed_level":          `"DiskOnly"`,
	"persist_after_unpersist":        `"DiskOnly"`,
	"calls_sortBy":                   `10`,
	"sortByKey_few_keys":             `[[["a",1],["a",3]],[["b",2]],[["c",4]],[],[],[],[],[],[],[]]`,
	"checkpoint_without_dir":         `true`,
	"calls_checkpoint":               `10`,
	"checkpoint_after_action":        `true`,
	"checkpoint_differs_from_result": `true`,
	"localCheckpoint_then_unpersist": `10`,
	"source_mutated_before_action":   `[1,2,3]`,
	"captured_variable":              `10`,
	"cached_rows_mutated":            `[[1,1],[1,1]]`,
	"deep_lineage":                   `10`,
	"saveAsTextFile":                 `["_SUCCESS","part-00000","part-00001"]`,
	"checkpoint_truncates": `[
		[false, ["stage ending at #3", "  #3 Filter \"x\", 2 partitions, from #2", "  #2 Map, 2 partitions, from #1", "  #1 Range, 2 partitions"]],
		[true, ["stage ending at #3", "  #3 Filter \"x\", 2 partitions [checkpointed]"]]]`,
	"debug_join": `["stage ending at #4",
		"  #4 Join, 2 partitions, from #2, the stage of #3",
		"  #2 ReduceByKey \"sums\", 2 partitions, from the stage of #1 [MemoryOnly, 2 cached]",
		"stage ending at #3", "  #3 Parallelize, 3 partitions", "stage ending at #1", "  #1 Parallelize, 2 partitions"]`,
	"debug_diamond": `["stage ending at #3",
		"  #3 Union, 4 partitions, from #2, #2", "  #2 Map, 2 partitions, from #1", "  #1 Range, 2 partitions"]`,
}

func TestEveryCaseOfSpark(t *testing.T) {
	var file struct{ Cases []sparkCase }
	equal(t, json.Unmarshal(sure(os.ReadFile("testdata/rdd_cases.json")), &file), nil)
	for _, c := range file.Cases {
		t.Run(c.Name, func(t *testing.T) {
			program := sparkPrograms(sparkInputs{open(t), t})[c.Name]
			if program == nil {
				t.Fatal("the case has no program")
			}
			c.check(t, program())
		})
	}
	equal(t, len(sparkPrograms(sparkInputs{})), len(file.Cases))
}

func (c sparkCase) check(t *testing.T, outcome any) {
	want := string(c.Result)
	if ours, differs := sparkDifferences[c.Name]; differs {
		if c.Error == "" && canonical(ours) == canonical(want) {
			t.Error("the case is listed as a difference, but agrees with Spark")
		}
		want = ours
	} else if c.Error != "" {
		err, _ := outcome.(error)
		equal(t, sparkErrors[c.Name] != "", true)
		mentions(t, err, sparkErrors[c.Name])
		return
	}
	if got := string(sure(json.Marshal(asSpark(reflect.ValueOf(outcome))))); canonical(got) != canonical(want) {
		t.Errorf("got %s, want %s", got, canonical(want))
	}
}

func canonical(text string) string {
	var value any
	sure(0, json.Unmarshal([]byte(text), &value))
	return string(sure(json.Marshal(value)))
}

// asSpark gives a value the form that the expected results have: a pair is a list, and what is absent is null.
func asSpark(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Interface:
		return asSpark(v.Elem())
	case reflect.Slice:
		list := []any{}
		for _, element := range v.Seq2() {
			list = append(list, asSpark(element))
		}
		return list
	case reflect.Map:
		object := map[string]any{}
		for key, value := range v.Seq2() {
			object[key.String()] = asSpark(value)
		}
		return object
	case reflect.Struct:
		if present := v.FieldByName("Present"); !present.IsValid() {
			return []any{asSpark(v.Field(0)), asSpark(v.Field(1))}
		} else if present.Bool() {
			return asSpark(v.Field(0))
		}
		return nil
	case reflect.Float64:
		if f := v.Float(); math.IsNaN(f) {
			return "NaN"
		} else if math.IsInf(f, 0) {
			return map[bool]string{true: "Infinity", false: "-Infinity"}[f > 0]
		}
	default:
	}
	return v.Interface()
}

// inOrder collects rows and sorts them by their JSON text.
func inOrder[T any](r engine.RDD[T]) []T {
	text := func(row T) string { return string(sure(json.Marshal(row))) }
	return slices.SortedFunc(slices.Values(sure(r.Collect())), func(a, b T) int { return strings.Compare(text(a), text(b)) })
}
