// Package engine holds lazy, typed, partitioned data sets in the manner of Spark's RDDs.
//
// A transformation runs nothing and returns one value. Its errors surface at the action that needs it, with the line
// that made it. What keeps the element type is a method of [RDD]; what changes or constrains it is a function.
//
// A data set is immutable. The functions given to a transformation run on several goroutines at once, each on its own
// copy of a row, which it may change. The rows that an action returns are copies too. Handles such as files, errors,
// and objects that only their own package can rebuild are shared instead of copied.
//
// Rows, their order and their partitions depend on the program and its input alone, never on the number of cores.
package engine
