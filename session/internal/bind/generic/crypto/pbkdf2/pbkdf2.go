// Package pbkdf2 holds the bodies that cells run for the generic code of package crypto/pbkdf2.
package pbkdf2

import (
	"hash"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Key stands for pbkdf2.Key.
func Key[H hash.Hash](h func() H, password string, salt []byte, rounds, length int) ([]byte, error) {
	return assist.KeyPBKDF2(func() hash.Hash { return h() }, password, salt, rounds, length)
}
