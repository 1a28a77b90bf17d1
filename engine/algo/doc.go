// Package algo is for authors of algorithms on the engine. Package mllib is written with it and [engine] alone, and
// whatever uses it runs unchanged on the embedded engine and on Spark.
//
// # Blocks
//
// A quick algorithm keeps one block of flat arrays in each partition. [Gather] makes the blocks, [Map] works on them,
// and [Deliver] and [Receive] pass parcels among them. [Fetch] brings figures to the driver.
//
// In a compiled program, the functions given to these must be able to travel to a cluster: use declared functions,
// or methods of a value that holds what they need. All functions of cells travel.
//
// # Loops
//
// A [Checkpointer] keeps a loop's memory and lineage bounded. [Begin] names the call in the progress display, which
// [Call.Iterate] and [Call.Step] keep up to date. A model that outlives its fit marks its data sets with [Own] and
// holds them by [Detach].
//
// # Operators, readers and automatic caching
//
// A [Step] is an operator written once for rows of any type, and a [Reader] is a format of text files. A [Plan] has
// the engine cache what is reused, unasked.
package algo
