//go:build !go1.27

package bind

// release is empty for the oldest Go that is supported, from which later ones are stored as differences.
const release = ""

var differences []byte
