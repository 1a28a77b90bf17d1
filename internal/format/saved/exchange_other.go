//go:build !linux && !darwin

package saved

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
