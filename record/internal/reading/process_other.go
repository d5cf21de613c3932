//go:build !unix

package reading

// ThisProcess knows nothing on this system.
func ThisProcess() Process { return Process{RSS: residentBytes()} }
