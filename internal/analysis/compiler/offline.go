package compiler

import (
	"os"
	"path/filepath"
)

// offline returns an environment in which the go command has no way to the network. Its files go in scratch.
func offline(scratch string) ([]string, error) {
	// An empty variable does not override 'go env -w', but a later line in its file does.
	settings := filepath.Join(scratch, "env")
	err := os.WriteFile(settings, append(userSettings(), "\nGOCACHEPROG=\n"...), 0o600)
	return append(os.Environ(),
		"GOPROXY=off",
		"GONOPROXY=none", // or GOPRIVATE's modules are fetched directly
		// With "off", go would refuse a toolchain that it has already downloaded and checked.
		"GOSUMDB=sum.golang.org file:///offline",
		"GOCACHEPROG=", // which is for a remote cache
		"GOENV="+settings,
		"GOTMPDIR="+scratch,
	), err
}

// userSettings returns what 'go env -w' has written, if anything.
func userSettings() []byte {
	name := os.Getenv("GOENV")
	if dir, err := os.UserConfigDir(); name == "" && err == nil {
		name = filepath.Join(dir, "go", "env")
	}
	if name == "off" {
		return nil
	}
	text, _ := os.ReadFile(name)
	return text
}
