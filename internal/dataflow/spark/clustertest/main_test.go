// Package clustertest holds the tests of compiled programs on real Spark, so that they can share one cluster.
package clustertest

import (
	"testing"

	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

func TestMain(m *testing.M) { sparktest.Main(m) }
