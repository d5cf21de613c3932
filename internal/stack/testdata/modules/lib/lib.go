// Package lib has a dot in its path's last part, which the linker escapes.
package lib

func Call(f func()) { f() }

// Wrap is inlined, so that its closure is named after its caller.
func Wrap(f func()) func() {
	return func() { f() }
}

// Each is inlined too, with the body of its loop.
func Each(steps func(func() bool), f func()) {
	for range steps {
		f()
	}
}
