//go:build !linux

package reading

func residentBytes() int64 { return 0 }
