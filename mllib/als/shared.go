package als

// No task writes to these once they are rows, so the engine need not copy them.

func (bundle) SharedRow()      {}
func (factorBlock) SharedRow() {}
func (inLinks) SharedRow()     {}
func (outLink) SharedRow()     {}
func (queryBlock) SharedRow()  {}
func (ratedBlock) SharedRow()  {}
func (shipment) SharedRow()    {}
func (summary) SharedRow()     {}
func (tile) SharedRow()        {}
func (splitBundle) SharedRow() {}
