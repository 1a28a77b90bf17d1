package op

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/draw"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
)

// WithReplacement lets a sample take a row more than once.
const WithReplacement Flag = "WithReplacement"

const (
	// rateSlack forgives the rounding in a rate that was computed.
	rateSlack = 1e-6
	// maxCopies bounds the mean number of copies of a row, which takes as many steps to draw.
	maxCopies = 1e8
)

func checkRate(name string, rate, most float64) error {
	if rate >= -rateSlack && rate <= most+rateSlack {
		return nil
	}
	return fmt.Errorf("%s must be from 0 to %.0f, not %v", name, most, rate)
}

// Sample takes each row with a probability, or with replacement that many times on average.
func Sample(parent *lineage.Node, fraction float64, seed int64, options []Option) *lineage.Node {
	d := derive("Sample", parent.Type.Go, parent)
	return d.sample(parent, fraction, seed, d.settings(options, string(WithReplacement)).flags[WithReplacement], lineage.NewWitness(nil))
}

func sampled(parent *lineage.Node, fraction float64, seed int64, replace bool, w *lineage.Witness) *lineage.Node {
	return derive("TakeSample", parent.Type.Go, parent).sample(parent, fraction, seed, replace, w)
}

func (d draft) sample(parent *lineage.Node, fraction float64, seed int64, replace bool, w *lineage.Witness) *lineage.Node {
	rule, name, most := draw.Bernoulli, "without replacement, the fraction", 1.0
	if replace {
		rule, name, most = draw.Poisson, "the fraction", maxCopies
	}
	d.check(checkRate(name, fraction, most))
	d.recipe(sampled, parent, fraction, seed, replace, w)
	seeds := draw.PartitionSeeds(seed, d.Partitions)
	return d.choose(parent, w, func(partition int) draw.Rule { return rule(fraction, seeds[partition]) })
}

// RandomSplit deals the rows among data sets in proportion to the weights. With no weights it returns one that fails.
func RandomSplit(parent *lineage.Node, weights []float64, seed int64) []*lineage.Node {
	bounds, err := splitBounds(weights)
	splits := make([]*lineage.Node, max(1, len(weights)))
	all := lineage.NewWitness(nil)
	for i := range splits {
		splits[i] = splitPart(parent, bounds, i, seed, lineage.NewWitness(all), err)
	}
	return splits
}

func splitPart(parent *lineage.Node, bounds []float64, i int, seed int64, w *lineage.Witness, mistake error) *lineage.Node {
	d := derive("RandomSplit", parent.Type.Go, parent)
	d.recipe(splitPart, parent, bounds, i, seed, w, mistake)
	d.check(mistake)
	return d.choose(parent, w, func(partition int) draw.Rule { return draw.Between(bounds[i], bounds[i+1], seed+int64(partition)) })
}

func splitBounds(weights []float64) ([]float64, error) {
	var total float64
	last := 0
	for i, weight := range weights {
		if total += weight; !(weight >= 0) || math.IsInf(total, 0) {
			return nil, fmt.Errorf("the weights must be finite and not negative, not %v", weights)
		}
		if weight > 0 {
			last = i
		}
	}
	if total == 0 {
		return nil, errors.New("at least one weight must be above 0")
	}
	bounds := make([]float64, len(weights)+1)
	for i, weight := range weights {
		if bounds[i+1] = bounds[i] + weight/total; i >= last {
			bounds[i+1] = 1 // Rounding must not leave a row out.
		}
	}
	return bounds, nil
}

// choose finishes a data set that takes the rows of its parent as often as each partition's rule says.
func (d draft) choose(parent *lineage.Node, w *lineage.Witness, rule func(partition int) draw.Rule) *lineage.Node {
	d.Partitioner = parent.Partitioner
	return d.byPosition(parent, w, func(t *lineage.Task) lineage.Step {
		return &chooser{task: t, rule: rule(t.Partition), out: d.Type.Buffer()}
	})
}

// byPosition finishes a data set whose step goes by the positions of rows, which must be the same in every pass.
func (d draft) byPosition(parent *lineage.Node, w *lineage.Witness, open func(*lineage.Task) lineage.Step) *lineage.Node {
	w.For(d.Dataset)
	return d.step(parent, nil, func(t *lineage.Task, _ *lineage.Caller) lineage.Step { return w.Watching(t, open(t)) })
}

type chooser struct {
	task  *lineage.Task
	rule  draw.Rule
	in    batch.Batch
	next  int // The row that the rule decides on next.
	owed  int // The copies of the row before it that are still to come.
	index []int32
	out   *batch.Buffer
}

func (s *chooser) Feed(rows batch.Batch) { s.in, s.next = rows, 0 }

func (s *chooser) Next() batch.Batch {
	s.task.Check()
	for s.index = s.index[:0]; len(s.index) < s.out.Type.Rows() && (s.owed > 0 || s.next < s.in.Len); {
		if s.owed == 0 {
			s.owed = s.rule()
			s.next++
		} else {
			s.index = append(s.index, int32(s.next-1))
			s.owed--
		}
	}
	if len(s.index) == 0 {
		return batch.Batch{}
	}
	s.out.Type.Copy(len(s.index), s.out.Resize(len(s.index)).Column(), batch.Pick(s.in.Column(), s.index))
	return s.out.Batch
}

// TakeSample returns count rows in random order, or all of them if there are fewer and none may repeat.
func TakeSample(n *lineage.Node, count int, seed int64, options []Option) (any, error) {
	d := derive("TakeSample", n.Type.Go, n)
	replace := d.settings(options, string(WithReplacement)).flags[WithReplacement]
	if count < 0 || replace && count > maxCopies/2 {
		d.check(fmt.Errorf("cannot take %d rows", count))
	}
	none := n.Type.Make(0).Value().Interface()
	if d.Err != nil || count == 0 {
		return none, d.Err
	}
	total, err := Count(n)
	if err != nil || total == 0 {
		return none, err
	}
	random := draw.NewJava(seed)
	if !replace && int64(count) >= total {
		rows, err := Collect(n.Surveying())
		return shuffled(rows, count, random), err
	}
	// A sample is rarely short, so several in a row mean that the count was wrong.
	for range 10 {
		fraction := draw.Oversample(count, total, replace)
		rows, err := Collect(sampled(n, fraction, int64(random.Int32()), replace, lineage.NewWitness(nil)).Surveying())
		if err != nil || reflect.ValueOf(rows).Len() >= count {
			return shuffled(rows, count, random), err
		}
	}
	return none, fmt.Errorf("%s: the data set has fewer rows each time than the %d counted; cache it first", d.Describe(), total)
}

// shuffled reorders a slice and returns at most count of its rows.
func shuffled(rows any, count int, random *draw.Java) any {
	v, swap := reflect.ValueOf(rows), reflect.Swapper(rows)
	for i := v.Len() - 1; i > 0; i-- {
		swap(i, int(random.Below(int32(i+1))))
	}
	return v.Slice(0, min(count, v.Len())).Interface()
}
