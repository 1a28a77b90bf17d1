// Package enginetest makes a Go test fail on a persistence bug, so that a fixed bug stays fixed.
package enginetest

import (
	"testing"

	"github.com/sluice/sluice/engine"
)

// NewContext returns a context that is checked with [Check], and then closed, when the test ends. By then the test's
// variables are gone, so whatever it has left persisted is a finding.
func NewContext(t testing.TB, options ...engine.ContextOption) *engine.Context {
	t.Helper()
	sc, err := engine.NewContext(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		t.Helper()
		Check(t, sc)
		if err := sc.Close(); err != nil {
			t.Error(err)
		}
	})
	return sc
}

// Check reports each finding of [engine.Context.Diagnose] as an error of the test, which goes on.
func Check(t testing.TB, sc *engine.Context) {
	t.Helper()
	for _, finding := range sc.Diagnose() {
		t.Error(finding)
	}
}
