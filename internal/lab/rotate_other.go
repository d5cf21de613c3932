//go:build !linux

package lab

func rotateCPUs(int) (release func()) { return func() {} }
