package als

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/sparkml"
)

// Load reads a model that [Model.Save] or Spark's ALSModel wrote. It reads the whole folder at once, and persists the
// factors as [Fit] does. If it fails, nothing stays persisted.
func Load(sc *engine.Context, dir string) (_ *Model, err error) {
	defer progress.Begin("als.Load").End(&err)
	m, err := load(sc, dir)
	if fault, ok := errors.AsType[partFault](err); ok {
		err = fault.error
	}
	if err != nil {
		return nil, fmt.Errorf("als: %w", err)
	}
	return m, nil
}

// A partFault names its file, so the task that met it is of no interest.
type partFault struct{ error }

func faultOf(err error) error {
	if err == nil {
		return nil
	}
	return partFault{err}
}

func load(sc *engine.Context, dir string) (*Model, error) {
	folder, err := sparkml.Open(dir, sparkml.ALS, sparkml.WideALS)
	if err != nil {
		return nil, err
	}
	var fit savedFit
	if err := folder.Decode(nil, &fit); err != nil {
		return nil, err
	}
	options := []Option{Rank(folder.Rank())}
	if folder.FromSluice() {
		options = append(options, fit)
	}
	if _, err := newSettings(options); err != nil {
		return nil, folder.Damaged("metadata", err)
	}
	userParts, userErr := partsOf(sc, folder, userTable)
	productParts, productErr := partsOf(sc, folder, productTable)
	if err := cmp.Or(userErr, productErr); err != nil {
		return nil, err
	}
	users, products := newFactorReader(folder), newFactorReader(folder)
	m, err := newModel(folder.Rank(), engine.TryMapPartitions(userParts, users.read), engine.TryMapPartitions(productParts, products.read), options...)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", dir, err)
	}
	m.foreign, m.loss = !folder.FromSluice() || fit.Foreign, fit.Loss
	if err = cmp.Or(users.check(userTable), products.check(productTable)); err == nil && fit.Rated {
		err = m.readRated(sc, folder)
	}
	if err != nil {
		m.Unpersist()
		return nil, err
	}
	return m, nil
}

// partsOf returns the names of a table's parts, one in each partition.
func partsOf(sc *engine.Context, folder *sparkml.Folder, table string) (engine.RDD[string], error) {
	parts, err := folder.Parts(table)
	if err != nil {
		return engine.RDD[string]{}, err
	}
	return engine.Parallelize(sc, parts, engine.Partitions(len(parts))), nil
}

// A factorReader reads the parts of one table of factors.
type factorReader struct {
	folder   *sparkml.Folder
	censuses *engine.AccumulatorVar[sparkml.Census]
}

func newFactorReader(folder *sparkml.Folder) factorReader {
	return factorReader{folder, engine.AccumulatorFunc(sparkml.Census{}, sparkml.MergeCensus)}
}

func (r factorReader) read(ctx context.Context, _ int, parts []string) ([]Factor, error) {
	read := readFactors[int32]
	if r.folder.Class() == sparkml.WideALS {
		read = readFactors[int64]
	}
	rows, err := read(ctx, r.folder, parts[0])
	var census sparkml.Census
	for _, row := range rows {
		census.Add(parts[0], int64(row.ID))
	}
	r.censuses.Add(census)
	return rows, cmp.Or(ctx.Err(), faultOf(err))
}

// check fails if the ids that were read show that a part is missing.
func (r factorReader) check(table string) error {
	census := r.censuses.Value()
	return census.Check(r.folder, table)
}

func readFactors[ID int32 | int64](ctx context.Context, folder *sparkml.Folder, part string) (rows []Factor, err error) {
	err = sparkml.ReadPart(folder, part, func(row savedFactor[ID]) error {
		if len(row.Features) != folder.Rank() {
			return fmt.Errorf("id %d has %d factors, but the metadata gives the rank %d", row.ID, len(row.Features), folder.Rank())
		}
		rows = append(rows, Factor{int(row.ID), row.Features})
		return ctx.Err()
	})
	return rows, err
}

func (m *Model) readRated(sc *engine.Context, folder *sparkml.Folder) error {
	parts, err := partsOf(sc, folder, ratedTable)
	if err != nil {
		return err
	}
	r := ratedReader{folder, m.users.blocks.NumPartitions()}
	return m.keepRated(flow.Gather(flow.Deliver(engine.TryMapPartitions(parts, r.read), r.blocks), r.choose))
}

// A ratedReader reads who rated what into the blocks of a model's users. Each block is saved whole in one part.
type ratedReader struct {
	folder *sparkml.Folder
	blocks int
}

func (r ratedReader) read(ctx context.Context, _ int, parts []string) (parcels []flow.Parcel[ratedBlock], err error) {
	blocks, positions := make([]ratedBlock, r.blocks), make([]map[int64]int32, r.blocks)
	var list []int32
	err = sparkml.ReadPart(r.folder, parts[0], func(row savedRated) error {
		user := int(row.User)
		i := blockOf(user, r.blocks)
		b := &blocks[i]
		if len(b.Users) == 0 {
			b.Offsets, positions[i] = []int{0}, map[int64]int32{}
		} else if user <= b.Users[len(b.Users)-1] {
			return fmt.Errorf("user %d is out of order", user)
		}
		list = list[:0]
		for _, product := range row.Products {
			position, ok := positions[i][product]
			if !ok {
				position = int32(len(b.Products))
				positions[i][product], b.Products = position, append(b.Products, int(product))
			}
			list = append(list, position)
		}
		b.Users = append(b.Users, user)
		b.addUser(list)
		return ctx.Err()
	})
	for i, b := range blocks {
		if len(b.Users) > 0 {
			parcels = append(parcels, flow.Parcel[ratedBlock]{Key: i, Value: b})
		}
	}
	return parcels, cmp.Or(ctx.Err(), faultOf(err))
}

func (r ratedReader) choose(_ context.Context, _ int, found []ratedBlock) (ratedBlock, error) {
	switch len(found) {
	case 0:
		return ratedBlock{}, nil
	case 1:
		return found[0], nil
	}
	return ratedBlock{}, faultOf(r.folder.Damaged(ratedTable, fmt.Errorf("user %d is out of order", found[1].Users[0])))
}
