// Package hkdf holds the bodies that cells run for the generic code of package crypto/hkdf.
package hkdf

import (
	"hash"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Extract stands for hkdf.Extract.
func Extract[H hash.Hash](h func() H, secret, salt []byte) ([]byte, error) {
	return assist.ExtractHKDF(func() hash.Hash { return h() }, secret, salt)
}

// Expand stands for hkdf.Expand.
func Expand[H hash.Hash](h func() H, key []byte, info string, length int) ([]byte, error) {
	return assist.ExpandHKDF(func() hash.Hash { return h() }, key, info, length)
}

// Key stands for hkdf.Key.
func Key[H hash.Hash](h func() H, secret, salt []byte, info string, length int) ([]byte, error) {
	return assist.KeyHKDF(func() hash.Hash { return h() }, secret, salt, info, length)
}
