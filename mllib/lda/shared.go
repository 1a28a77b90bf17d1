package lda

// No task writes to these once they are rows, so the engine need not copy them.

func (batchStats) SharedRow()      {}
func (corpusBlock) SharedRow()     {}
func (packedPartition) SharedRow() {}
func (result) SharedRow()          {}
func (meetings) SharedRow()        {}
