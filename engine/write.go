package engine

import "github.com/sluice/sluice/internal/dataflow/op"

// KeepFormulas has [RDD.WriteCSV] write all text unchanged, for a file that no spreadsheet will open.
var KeepFormulas CSVOption = option{op.KeepFormulas}

// WriteCSV writes the rows in order, under a header. A path that ends in .csv, or in .tsv for tabs, gives one file, which
// is compressed if .gz or .zst follows. Any other gives a folder of parts. Either appears whole or not at all. If the path
// is taken, the error matches fs.ErrExist. It takes [Overwrite] and [KeepFormulas].
//
// Each field of a struct is a column, under the name in its csv tag, or else in its parquet or json tag, or else its own.
// The tag `csv:"-"` leaves it out, `csv:"'a, b'"` gives a name with a comma, and `csv:"day,date"` writes a time as a date.
// A [Pair] or a [Joined] has the columns of both sides, and a name that occurs again ends in _value or _right.
// Any other row is one column, named Value.
//
// A nil pointer or an absent [Optional] is an empty field, and empty text is "". Times are in RFC 3339, durations in
// nanoseconds and bytes in base64. A nested struct gives columns such as address.city. Lists and maps are JSON, and a type
// such as big.Int is its MarshalText. Text that a spreadsheet would run as a formula gets a ' before it.
func (r RDD[T]) WriteCSV(path string, options ...CSVOption) error {
	return op.WriteCSV(node(r), path, op.Options(options))
}

// WriteJSONLines is like [RDD.WriteCSV], with an object on each line, the json tag first, and the extensions .jsonl,
// .ndjson and .json. Structs stay nested, and a missing value is null. JSON has no NaN or Infinity, so they are strings,
// as Spark writes them. It takes [Overwrite].
func (r RDD[T]) WriteJSONLines(path string, options ...SaveOption) error {
	return op.WriteJSONLines(node(r), path, op.Options(options))
}

// WriteParquet is like [RDD.WriteJSONLines], with the parquet tag first, and the extensions .parquet, .parq and .pq.
// Pages are compressed with Snappy, or as a final .gz or .zst says. Times are instants in microseconds. If one is finer,
// r is computed again and all are written in nanoseconds, which Spark cannot read. It takes [Overwrite].
func (r RDD[T]) WriteParquet(path string, options ...SaveOption) error {
	return op.WriteParquet(node(r), path, op.Options(options))
}
