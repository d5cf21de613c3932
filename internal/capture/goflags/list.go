package goflags

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// ParseList reads what 'go list -json' printed.
func ParseList[Package any](out []byte) (packages []Package, _ error) {
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p Package
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, nil
}
