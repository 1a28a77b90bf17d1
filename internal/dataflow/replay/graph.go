package replay

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/format/sparklog"
	"github.com/sluice/sluice/internal/value/batch"
)

// mostPartitions bounds an RDD, since each partition has some state.
const mostPartitions = 1 << 22

var noRows = batch.TypeOf(reflect.TypeFor[struct{}]())

// rdd is one of the application's.
type rdd struct {
	dataset lineage.Dataset
	class   string // Spark's, unless the user has named the RDD.
	made    call
	exact   bool // Whether that is where it was made, and not an action that needed it.

	parentIDs []int
	parents   []*rdd // Those that it reads with no shuffle.
	cache     *cache

	query      string // The last that needed it, and
	queryStage int    // the first stage of that query to do so, or -1 if one did twice.
	shuffledAt int    // One more than the losses there had been when a stage last wrote it to a shuffle.
}

// origin is the same for the RDDs that one line makes again and again.
type origin struct {
	call
	exact bool
	plan  string // The shape of a DataFrame's, if there is no line to go by.
}

func (r *rdd) origin() origin {
	if r.made.User == "" {
		return origin{r.made, r.exact, shape(r.dataset.Name())}
	}
	return origin{call: r.made, exact: r.exact}
}

// classes are the names that Spark gives RDDs that have none.
var classes = strings.Fields(`BlockRDD CartesianRDD CoalescedRDD CoGroupedRDD DataSourceRDD EdgeRDDImpl EmptyRDD FileScanRDD GoRDD
	HadoopRDD JDBCRDD LocalCheckpointRDD MapPartitionsRDD NewHadoopRDD PairwiseRDD ParallelCollectionRDD PartitionerAwareUnionRDD
	PartitionPruningRDD PartitionwiseSampledRDD PipedRDD PythonRDD ReliableCheckpointRDD ShuffledRDD ShuffledRowRDD SlidingRDD
	SQLExecutionRDD SubtractedRDD UnionRDD VertexRDDImpl ZippedPartitionsRDD2 ZippedPartitionsRDD3 ZippedPartitionsRDD4
	ZippedWithIndexRDD`)

// learn takes in the RDDs of a stage.
func (p *player) learn(s *stage, infos []sparklog.RDD) error {
	inStage := make(map[int]bool, len(infos))
	for _, info := range infos {
		if info.Partitions < 0 || info.Partitions > mostPartitions {
			return fmt.Errorf("RDD %d has %d partitions, and the limit is %d", info.ID, info.Partitions, mostPartitions)
		}
		inStage[info.ID] = true
		r := p.rdds[info.ID]
		if r == nil {
			r = p.newRDD(info, s)
		} else if r.dataset.Partitions != info.Partitions {
			return fmt.Errorf("the log is damaged: RDD %d had %d partitions, and now has %d", info.ID, r.dataset.Partitions, info.Partitions)
		}
		if r.made.User == "" && s.call.User != "" { // A line that uses it is better than none.
			r.made.User = s.call.User
			r.dataset.Made = r.made.mark()
		}
		if s.job.query != "" && r.query != s.job.query {
			r.query, r.queryStage = s.job.query, s.id
		}
	}
	for _, info := range infos {
		r := p.rdds[info.ID]
		if r.dataset.Plan() == nil || !slices.Equal(r.parentIDs, info.Parents) { // A checkpoint replaces the parents.
			p.link(r, info.Parents, inStage)
		}
		// GraphX's wrappers report the level of the RDD inside them.
		stored := info.Level.Stored() && r.class != "EdgeRDDImpl" && r.class != "VertexRDDImpl"
		if stored && r.cache == nil {
			r.name(info.Name)
			p.persist(r, info.Level)
		} else if !stored && r.cache != nil { // Spark drops events when its queue is full.
			r.cache.excused = true
			p.release(r)
		}
	}
	if s.job.query != "" { // A plan that reuses a shuffle reads one RDD by several paths.
		read := map[*rdd]bool{}
		for _, info := range infos {
			for _, parent := range p.rdds[info.ID].parents {
				if read[parent] {
					parent.queryStage = -1
				}
				read[parent] = true
			}
		}
	}
	return nil
}

func (p *player) newRDD(info sparklog.RDD, s *stage) *rdd {
	r := &rdd{}
	r.made, r.exact = p.calls.ofRDD(info.Callsite, s.call)
	r.name(info.Name)
	// The RDDs of a query are made by its action, and those of PySpark by whatever first needs them.
	if s.job.query != "" && r.made.Site == s.call.Site || r.class == "PythonRDD" {
		r.exact = false
	}
	d := &r.dataset
	d.Engine, d.ID, d.Operator, d.Type, d.Partitions, d.Made = standIn{p.App}, info.ID, r.made.method, noRows, info.Partitions, r.made.mark()
	if r.class != "" && (!r.exact || d.Operator == "RDD") {
		d.Operator = r.class
	} else if strings.HasPrefix(d.Operator, "$") || d.Operator == "" {
		d.Operator = "RDD"
	}
	p.rdds[info.ID], p.lastID = r, max(p.lastID, info.ID)
	return r
}

// name keeps the start of a DataFrame's plan, which is the name of its cache.
func (r *rdd) name(name string) {
	const longest = 100
	if i := slices.Index(classes, name); i >= 0 {
		r.class = classes[i]
		return
	}
	if _, plan, adaptive := strings.Cut(name, "+- "); adaptive && strings.HasPrefix(name, "AdaptiveSparkPlan") {
		name = plan
	}
	r.dataset.SetName(clip(tidy(name), longest))
}

// shape leaves out the numbers, which Spark gives each column afresh, and so the end, which they shift.
func shape(plan string) string {
	const compared = 48
	return clip(strings.Map(func(c rune) rune {
		if '0' <= c && c <= '9' {
			return -1
		}
		return c
	}, plan), compared)
}

// link sets the parents. A log does not say which are shuffled, but a stage lists none that it reaches only that way.
func (p *player) link(r *rdd, ids []int, inStage map[int]bool) {
	plan := &lineage.Plan{InMemory: r.class == "ParallelCollectionRDD" || r.class == "EmptyRDD" || r.class == "BlockRDD" ||
		slices.Contains([]string{"parallelize", "makeRDD", "range"}, r.made.method)}
	r.parentIDs, r.parents = ids, nil
	for _, id := range ids {
		switch parent := p.rdds[id]; {
		case parent == nil: // Its stage was before the start of the log, or had no partition.
		case strings.HasSuffix(parent.class, "CheckpointRDD"):
			plan.Checkpoint = p.noOutput
		case !inStage[id] || strings.HasPrefix(r.class, "Shuffled"):
			plan.Shuffles = append(plan.Shuffles, &lineage.Shuffle{Parent: &parent.dataset, Child: &r.dataset, Output: p.noOutput})
		default:
			r.parents, plan.Parents = append(r.parents, parent), append(plan.Parents, &parent.dataset)
		}
	}
	r.dataset.SetPlan(plan)
}

// inputs yields the partitions of the parents that one of r is made from. It is not sure of those that it has to guess,
// or that are read several times by design.
func (r *rdd) inputs(partition int, yield func(parent *rdd, partition int, sure bool)) {
	own, sum, product := r.dataset.Partitions, 0, 1
	for _, parent := range r.parents {
		sum, product = sum+parent.dataset.Partitions, product*parent.dataset.Partitions
	}
	is := func(class, method string) bool { return r.class == class || r.class == "" && r.made.method == method }
	switch {
	case len(r.parents) == 2 && is("CartesianRDD", "cartesian") && own == product:
		width := r.parents[1].dataset.Partitions
		yield(r.parents[0], partition/width, false)
		yield(r.parents[1], partition%width, false)
	case len(r.parents) > 1 && own == sum: // A union.
		for _, parent := range r.parents {
			if partition < parent.dataset.Partitions {
				yield(parent, partition, true)
				return
			}
			partition -= parent.dataset.Partitions
		}
	default:
		// Coalesce groups by locality, which the log omits. Any grouping adds up to the same when every task runs.
		for _, parent := range r.parents {
			n := parent.dataset.Partitions
			for i := partition * n / own; i < (partition+1)*n/own; i++ {
				yield(parent, i, n == own || r.class != "PartitionPruningRDD")
			}
		}
	}
}
