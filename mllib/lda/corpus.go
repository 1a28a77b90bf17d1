package lda

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

const (
	// A corpus gets the power of two of blocks that keeps each under entriesPerBlock, up to maxBlocks. The number follows
	// from the data alone, so that sums are taken in the same order on every machine.
	entriesPerBlock = 200_000
	maxBlocks       = 64
	// maxWeights bounds topics times terms, so that a stray term index is an error and not an exhausted memory.
	maxWeights = 1 << 27
)

// corpusBlock holds documents' nonzero counts as a compressed sparse matrix. Empty documents have no row.
type corpusBlock struct {
	// Positions holds each document's place in the corpus, which is its identity while fitting.
	Positions []int
	// Document i has the entries from Offsets[i] up to Offsets[i+1].
	Offsets []int
	Terms   []int32
	Counts  []float32
}

func (b *corpusBlock) reserve(entries int) {
	b.Terms, b.Counts = slices.Grow(b.Terms, entries), slices.Grow(b.Counts, entries)
}

func (b *corpusBlock) endDocument(position int) {
	if len(b.Offsets) == 0 {
		b.Offsets = []int{0}
	}
	if len(b.Terms) > b.Offsets[len(b.Offsets)-1] {
		b.Positions, b.Offsets = append(b.Positions, position), append(b.Offsets, len(b.Terms))
	}
}

// copyDocument appends document i of src, whose positions count from base.
func (b *corpusBlock) copyDocument(src corpusBlock, i, base int) {
	start, end := src.Offsets[i], src.Offsets[i+1]
	b.Terms, b.Counts = append(b.Terms, src.Terms[start:end]...), append(b.Counts, src.Counts[start:end]...)
	b.endDocument(base + src.Positions[i])
}

// corpusSize describes a corpus, or the part in one partition.
type corpusSize struct {
	Documents, Vocabulary, Entries int
	Tokens                         float64
	// Fault says what is wrong with the document that follows those counted, if anything is.
	Fault string
}

// packedPartition is a partition of the input, with positions that count from its own start.
type packedPartition struct {
	Index int
	Size  corpusSize
	Block corpusBlock
}

func pack(ctx context.Context, index int, docs []Document) (packedPartition, error) {
	p, entries := packedPartition{Index: index}, 0
	for _, doc := range docs {
		entries += min(len(doc.Terms), len(doc.Counts)) // A dense document may be nearly all zeros.
	}
	p.Block.reserve(entries)
	for position, doc := range docs {
		if err := ctx.Err(); err != nil {
			return p, err
		}
		if err := doc.validate(); err != nil {
			p.Size.Fault = err.Error()
			break
		}
		for i, count := range doc.Counts {
			p.Size.Vocabulary = max(p.Size.Vocabulary, doc.term(i)+1)
			if count > 0 {
				p.Block.Terms = append(p.Block.Terms, int32(doc.term(i)))
				p.Block.Counts = append(p.Block.Counts, float32(count))
				p.Size.Tokens += count
			}
		}
		p.Block.endDocument(position)
		p.Size.Documents++
	}
	p.Size.Entries = len(p.Block.Terms)
	return p, nil
}

// corpus is the checked input, dealt into blocks.
type corpus struct {
	corpusSize
	blocks engine.RDD[corpusBlock]
	// packed is persisted so that the input is read once. Release it when blocks has been computed.
	packed engine.RDD[packedPartition]
}

// readCorpus leaves nothing persisted if it fails.
func readCorpus(docs engine.RDD[Document], s settings) (corpus, error) {
	c := corpus{packed: algo.Gather(docs, pack).SetName("packedDocuments").Persist(engine.MemoryAndDisk)}
	starts, err := c.measure()
	if err == nil {
		err = c.check(s)
	}
	if err != nil {
		c.packed.Unpersist()
		return corpus{}, err
	}
	if s.vocabulary != nil {
		c.Vocabulary = *s.vocabulary
	}
	n := 1
	for n < maxBlocks && c.Entries > n*entriesPerBlock {
		n *= 2
	}
	dealt := engine.FlatMap(c.packed, dealer{starts, n}.deal)
	c.blocks = algo.Gather(algo.Deliver(dealt, n), joinBlocks)
	return c, nil
}

// measure sets the corpus's size and returns the position of each partition's first document.
func (c *corpus) measure() ([]int, error) {
	sizes, err := engine.Map(c.packed, func(p packedPartition) corpusSize { return p.Size }).Collect()
	if err != nil {
		return nil, err
	}
	starts := make([]int, len(sizes))
	for i, size := range sizes {
		starts[i] = c.Documents
		c.Documents += size.Documents
		if size.Fault != "" {
			return nil, fmt.Errorf("lda: document %d (counting from 0): %s", c.Documents, size.Fault)
		}
		c.Vocabulary = max(c.Vocabulary, size.Vocabulary)
		c.Entries += size.Entries
		c.Tokens += size.Tokens
	}
	return starts, nil
}

func (c *corpus) check(s settings) error {
	switch {
	case c.Documents == 0:
		return errors.New("lda: the corpus is empty: it has no documents")
	case c.Entries == 0:
		return fmt.Errorf("lda: the corpus is empty: none of its %d documents has a positive count", c.Documents)
	case s.vocabulary != nil && c.Vocabulary > *s.vocabulary:
		return fmt.Errorf("lda: a document mentions term %d, but VocabSize is %d and terms count from 0", c.Vocabulary-1, *s.vocabulary)
	}
	return checkWeights(s.k, c.Vocabulary)
}

func checkWeights(k, vocabulary int) error {
	if vocabulary > maxWeights/k {
		return fmt.Errorf("lda: %d topics over a vocabulary of %d terms is more than the limit of %d weights: "+
			"lower k, or number the terms from 0 without gaps", k, vocabulary, maxWeights)
	}
	return nil
}

// A dealer sends the documents to the blocks in turn.
type dealer struct {
	// starts has the position of each partition's first document.
	starts []int
	blocks int
}

func (d dealer) deal(p packedPartition) []engine.Pair[int, corpusBlock] {
	block, base, n := p.Block, d.starts[p.Index], d.blocks
	hands := make([]engine.Pair[int, corpusBlock], n)
	for i := range hands {
		hands[i].Key = i
		hands[i].Value.reserve(len(block.Terms) / n)
	}
	for i, position := range block.Positions {
		hands[(base+position)%n].Value.copyDocument(block, i, base)
	}
	return hands
}

func joinBlocks(ctx context.Context, _ int, parts []corpusBlock) (corpusBlock, error) {
	var block corpusBlock
	for _, part := range parts {
		if err := ctx.Err(); err != nil {
			return block, err
		}
		block.reserve(len(part.Terms))
		for i := range part.Positions {
			block.copyDocument(part, i, 0)
		}
	}
	return block, nil
}
