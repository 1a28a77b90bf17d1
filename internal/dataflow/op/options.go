package op

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/format/textfile"
)

// Option is a trailing setting of an operator.
type Option interface {
	// apply returns the option's name, and what is wrong with its value.
	apply(*settings) (string, error)
}

// Options converts a slice of any type of option. It is not generic, so that cells need not interpret it.
func Options(slice any) []Option {
	given := reflect.ValueOf(slice)
	options := make([]Option, given.Len())
	for i := range options {
		options[i], _ = given.Index(i).Interface().(Option) // A nil one is reported when it is read.
	}
	return options
}

type settings struct {
	partitions  int
	partitioner *lineage.Partitioner
	step        int
	depth       int
	sampler     Sampler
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
	s := settings{step: 1, depth: 2, flags: map[Flag]bool{}}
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
