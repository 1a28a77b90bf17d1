package engine_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
)

func staticType[T any](T) reflect.Type { return reflect.TypeFor[T]() }

func TestOnlyOptionsThatFitCompile(t *testing.T) {
	options := map[string]reflect.Type{
		"Partitions": staticType(engine.Partitions(1)), "Partitioner": staticType(engine.HashPartitioner(1)),
		"Step": staticType(engine.Step(1)), "Depth": staticType(engine.Depth(1)), "Descending": staticType(engine.Descending),
		"Overwrite": staticType(engine.Overwrite), "Header": staticType(engine.Header), "Sampler": staticType(engine.Sampler{}),
		"PreservePartitioning": staticType(engine.PreservePartitioning), "WithReplacement": staticType(engine.WithReplacement),
	}
	var r engine.RDD[int]
	for _, c := range []struct {
		call any
		fit  []string
	}{
		{engine.Parallelize[int], []string{"Partitions"}},
		{r.Context().TextFile, []string{"Partitions"}},
		{r.Context().Range, []string{"Partitions", "Step"}},
		{engine.ReadCSV[int], []string{"Partitions", "Header"}},
		{engine.ReduceByKey[int, int], []string{"Partitions", "Partitioner"}},
		{engine.SortByKey[int, int], []string{"Partitions", "Descending"}},
		{engine.MapPartitions[int, int], []string{"PreservePartitioning"}},
		{engine.SampleWeighted[int], []string{"PreservePartitioning", "Sampler"}},
		{r.Sample, []string{"WithReplacement"}},
		{r.TreeReduce, []string{"Depth"}},
		{r.Save, []string{"Overwrite"}},
	} {
		call := reflect.TypeOf(c.call)
		for name, option := range options {
			if fits := option.AssignableTo(call.In(call.NumIn() - 1).Elem()); fits != slices.Contains(c.fit, name) {
				t.Errorf("%v takes %s: %v", call, name, fits)
			}
		}
	}
	_ = fails(t, engine.ReadJSONLines[int](open(t), write(t, t.TempDir(), "f", "1"), engine.Header), "Header does not apply")
}

func TestALinePrintsItsExportedFields(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := collect(t, open(t).TextLines(write(t, ".", "f", "a\nbad")))
	equal(t, fmt.Sprintf("%v %+[1]v", lines[1]), "{bad f 2} {Text:bad File:f Offset:2}")
}
