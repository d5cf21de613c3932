//go:build !unix || solaris || aix

package record

import "errors"

func lock(string) (unlock func(), err error) { return func() {}, errors.ErrUnsupported }
