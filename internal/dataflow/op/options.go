package op

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/format/textfile"
)

// Option is a trailing setting of an operator.
type Option interface {
	// apply returns the option's name, and what is wrong with its value.
	apply(*settings) (string, error)
}

type settings struct {
	partitions  int
	partitioner *lineage.Partitioner
	flags       map[Flag]bool
	format      textfile.Format
	badRows     *BadRows
}

const (
	partitionsOption  = "Partitions"
	partitionerOption = "a Partitioner"
	maxPartitions     = 100_000
)

// settings reads the options, of which only the named ones apply.
func (d draft) settings(options []Option, allowed ...string) settings {
	s := settings{flags: map[Flag]bool{}}
	for _, option := range options {
		if option == nil {
			d.check(errors.New("an option is nil"))
			continue
		}
		name, err := option.apply(&s)
		if !slices.Contains(allowed, name) {
			err = fmt.Errorf("%s does not apply here", name)
		}
		d.check(err)
	}
	return s
}

func checkPartitions(n int) error {
	if n < 1 || n > maxPartitions {
		return fmt.Errorf("the number of partitions must be from 1 to %d, not %d", maxPartitions, n)
	}
	return nil
}

// Partitions sets the number of partitions.
type Partitions int

func (n Partitions) apply(s *settings) (string, error) {
	err := checkPartitions(int(n))
	if err == nil {
		s.partitions = int(n)
	}
	return partitionsOption, err
}

// Flag is an option without a value.
type Flag string

// The flags.
const (
	PreservePartitioning Flag = "PreservePartitioning"
	Descending           Flag = "Descending"
)

func (f Flag) apply(s *settings) (string, error) {
	s.flags[f] = true
	return string(f), nil
}
