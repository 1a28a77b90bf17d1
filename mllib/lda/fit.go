// Package lda finds topics in bags of words by latent Dirichlet allocation, until the fit converges, or with the two
// optimizers and the defaults of Spark's spark.ml.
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
// Unless an option names an optimizer or a schedule ([MaxIter], [SubsamplingRate], [LearningOffset] or
// [LearningDecay]), it runs until it converges: EM finds the topics, and a few passes of variational Bayes over all the
// documents finish them. The concentrations and the model are then as for [Online], and nothing stays persisted.
// Otherwise it has Spark's defaults, and the optimizer is Online unless [EM] is named.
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
	switch {
	case s.converge:
		return fitToConvergence(c, s)
	case s.optimizer == EM:
		return fitEM(c, s)
	}
	return fitOnline(c, s)
}
