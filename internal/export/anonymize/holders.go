package anonymize

import (
	"context"
	"encoding/json"
	"io"

	"github.com/goscope/goscope/internal/format/holders"
)

// holders gives functions the aliases that they have elsewhere, and globals those of their packages.
func (r *Recording) holders(_ context.Context, w io.Writer, in io.Reader) error {
	old, err := holders.Parse(in)
	if err != nil {
		return err
	}
	renamed := holders.Snapshot{Taking: old.Taking}
	renamed.Cause = oneOf(r.Names, old.Cause,
		holders.AtExit, holders.AtDuration, holders.AtSignal, holders.AtSize, "panic", "deadlock")
	for _, root := range old.Roots {
		name := root.Name
		if name != holders.Unnamed && name != holders.Smaller {
			name, _ = r.Frame(name, "")
		}
		renamed.Roots = append(renamed.Roots, r.path(root, name))
	}
	return json.NewEncoder(w).Encode(renamed)
}

// path is built field by field, so that a new field stays behind until it is added here.
func (n *Names) path(old *holders.Node, name string) *holders.Node {
	node := &holders.Node{
		Name: name, Local: old.Local, Type: n.Text(old.Type),
		Count: old.Count, Bytes: old.Bytes, Objects: old.Objects, Short: old.Short,
	}
	for _, site := range old.Sites {
		site.Func, site.File = n.Frame(site.Func, site.File)
		node.Sites = append(node.Sites, site)
	}
	for _, child := range old.Children {
		node.Children = append(node.Children, n.path(child, n.Text(child.Name)))
	}
	return node
}
