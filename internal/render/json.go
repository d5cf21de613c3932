// Package render writes reports, profiles, differences and measurements as text, JSON, Markdown and HTML.
// It computes no figure of its own.
package render

import (
	"encoding/json"
	"io"
)

// JSON writes a model as one indented object.
func JSON(w io.Writer, model any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(model)
}
