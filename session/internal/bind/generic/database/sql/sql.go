// Package sql holds the bodies that cells run for the generic code of package database/sql.
package sql

import (
	"database/sql/driver"

	"github.com/sluice/sluice/session/internal/bind/assist"
)

// Null has the layout of sql.Null.
type Null[T any] struct {
	V     T
	Valid bool
}

// Scan stands for sql.Null.Scan.
func (n *Null[T]) Scan(value any) error {
	if n.Valid = value != nil; n.Valid {
		return assist.MutateScan(&n.V, value)
	}
	var zero T
	n.V = zero
	return nil
}

// Value stands for sql.Null.Value.
func (n Null[T]) Value() (driver.Value, error) {
	if n.Valid {
		return assist.DriverValue(n.V)
	}
	return nil, nil
}
