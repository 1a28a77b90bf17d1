// Package saved writes and reads the folders that data sets are saved in. Their format must stay readable, so it
// shares no code with the encoding of temporary files.
//
// # The format, version 1
//
// A folder holds _MANIFEST.json, the files part-00000.rows onwards, and an empty _SUCCESS. The keys of the manifest
// are:
//
//   - format, version: "sluice-rdd" and 1.
//   - type: the row type, spelled as below.
//   - partitions: the number of part files.
//   - parts: for each file, its rows, its size in bytes and its last checksum (0 if it is empty).
//
// A part file is a run of frames. A frame is the length of its data, its number of rows (1 to 4096), the data, and a
// checksum. The three numbers are 32 bits, little-endian. The checksum is the CRC-32C of the file up to that point,
// leaving out earlier checksums. The data is the rows, one after another. Varints are those of Go's encoding/binary,
// and a count is an unsigned varint. Types are spelled and encoded thus:
//
//   - bool, int8, uint8: one byte.
//   - int, int16, int32, int64: a signed varint.
//   - uint, uint16, uint32, uint64, uintptr: an unsigned varint.
//   - float32, float64: IEEE 754, little-endian.
//   - complex64, complex128: the real part, then the imaginary.
//   - string: the count of its bytes, then the bytes.
//   - [3]T: each element.
//   - struct{A T; b U}: each field, except those named _.
//   - *T: the count 0 for nil; or 1, then the value.
//   - []T: the count 0 for nil; or the length plus 1, then each element.
//   - map[K]V: as a slice of keys, each followed by its value, sorted by their bytes.
//   - binary(time.Time), gob(math/big.Int): the count 0 for the zero value; or the length plus 1, then the result of
//     MarshalBinary or GobEncode.
//   - ^2: the type that encloses this one two levels out, as in struct{Next *^2}.
//
// The binary and gob forms apply, in that order, to a struct from a package other than main that has an unexported
// field, no embedded field, and the methods to both encode and decode itself.
package saved
