// Package engine holds lazy, typed, partitioned data sets in the manner of Spark's RDDs.
//
// A transformation runs nothing and returns one value. Its errors surface at the action that needs it, with the line
// that made it. What keeps the element type is a method of [RDD]; what changes or constrains it is a function.
//
// The functions given to a transformation run on several goroutines at once. They must not change what their
// arguments point to, since a cache may share it. Only the function of a reduction may update and return its first
// argument.
//
// Rows, their order and their partitions depend on the program and its input alone, never on the number of cores.
package engine
