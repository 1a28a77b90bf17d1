// Package lda finds topics in bags of words by latent Dirichlet allocation, with the two optimizers and the defaults
// of Spark's spark.ml.
package lda

import (
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

var _ = algo.Library()

// measureName is what progress calls the values of [Model.LikelihoodHistory].
const measureName = "log likelihood/token"

// Fit fits a topic model. The vocabulary runs from term 0 to the largest that a document mentions; see [VocabSize].
//
// The documents are read once, so they need not be cached. The result depends on their order, the options and the
// seed, and not on partitions or cores. A fit that fails or is cancelled leaves nothing persisted.
func Fit(docs engine.RDD[Document], options ...Option) (_ *Model, err error) {
	defer algo.Begin("lda.Fit").End(&err)
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	c, err := readCorpus(docs, s)
	if err != nil {
		return nil, err
	}
	if s.optimizer == EM {
		return fitEM(c, s)
	}
	return fitOnline(c, s)
}
