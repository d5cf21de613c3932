package holders

import (
	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// Profile returns the tree as a pprof file. Each frame is named by its whole path, so that fields
// of one name stay apart.
func (s *Snapshot) Profile() *profile.File {
	data := &pprof.Profile{
		SampleType: []*pprof.ValueType{
			{Type: profile.RetainedObjects, Unit: "count"}, {Type: profile.RetainedBytes, Unit: "bytes"},
		},
		PeriodType: &pprof.ValueType{Type: "space", Unit: "bytes"}, Period: 1,
	}
	builder := profile.NewBuilder(data)
	var add func(n *Node, path string, outer []*pprof.Location)
	add = func(n *Node, path string, outer []*pprof.Location) {
		sample := &pprof.Sample{
			Location: append([]*pprof.Location{builder.Location(stack.Frame{Func: path})}, outer...),
			Value:    []int64{n.Objects, n.Bytes}, Label: map[string][]string{},
		}
		if n.Type != "" {
			sample.Label["type"] = []string{n.Type}
		}
		if len(n.Sites) > 0 {
			sample.Label["allocated_by"] = []string{n.Sites[0].Func}
		}
		if n.Bytes > 0 {
			data.Sample = append(data.Sample, sample)
		}
		for _, child := range n.Children {
			add(child, path+"."+child.Name, sample.Location)
		}
	}
	for _, root := range s.Roots {
		add(root, root.Name, nil)
	}
	return builder.File()
}
