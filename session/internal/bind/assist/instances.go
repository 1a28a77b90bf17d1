package assist

import (
	"crypto/hkdf"
	"crypto/pbkdf2"
	"database/sql"
	"database/sql/driver"
	"hash"
	"hash/maphash"
	"sync"
	_ "unsafe" // for go:linkname
)

// OnceValue is sync.OnceValue.
func OnceValue(f func() any) func() any { return sync.OnceValue(f) }

// Hash is maphash.Comparable.
func Hash(seed maphash.Seed, v any) uint64 { return maphash.Comparable(seed, v) }

// MutateHash is maphash.WriteComparable.
func MutateHash(h *maphash.Hash, v any) { maphash.WriteComparable(h, v) }

// DriverValue is the Value of a valid sql.Null.
func DriverValue(v any) (driver.Value, error) { return sql.Null[any]{V: v, Valid: true}.Value() }

// MutateScan stores a column's value at an address, as sql.Rows.Scan does.
func MutateScan(to, value any) error { return convertAssign(to, value) }

// Package sql exports these conversions only through a driver's rows, but keeps this name for other packages to use.
//
//go:linkname convertAssign database/sql.convertAssign
func convertAssign(to, value any) error

// ExtractHKDF is hkdf.Extract.
func ExtractHKDF(h func() hash.Hash, secret, salt []byte) ([]byte, error) {
	return hkdf.Extract(h, secret, salt)
}

// ExpandHKDF is hkdf.Expand.
func ExpandHKDF(h func() hash.Hash, key []byte, info string, length int) ([]byte, error) {
	return hkdf.Expand(h, key, info, length)
}

// KeyHKDF is hkdf.Key.
func KeyHKDF(h func() hash.Hash, secret, salt []byte, info string, length int) ([]byte, error) {
	return hkdf.Key(h, secret, salt, info, length)
}

// KeyPBKDF2 is pbkdf2.Key.
func KeyPBKDF2(h func() hash.Hash, password string, salt []byte, rounds, length int) ([]byte, error) {
	return pbkdf2.Key(h, password, salt, rounds, length)
}
