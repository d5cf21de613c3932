package perfetto

import (
	"os/exec"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/goscope/goscope/internal/testenv"
)

// failer is a test of either package, testing or rapid.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// published returns Perfetto's own definition of a trace.
func published(t *testing.T) protoreflect.MessageDescriptor {
	t.Helper()
	data, err := exec.Command(testenv.Tool(t, "perfetto-protos")).Output()
	must(t, err)
	var raw descriptorpb.FileDescriptorProto
	must(t, proto.Unmarshal(data, &raw))
	file, err := protodesc.NewFile(&raw, nil)
	must(t, err)
	return file.Messages().ByName("Trace")
}

// node is a decoded message. Its fields go by Perfetto's names, so that no number is shared with the writer.
type node struct{ protoreflect.Message }

func (n node) field(name string) protoreflect.FieldDescriptor {
	return n.Descriptor().Fields().ByName(protoreflect.Name(name))
}
func (n node) has(name string) bool               { return n.Has(n.field(name)) }
func (n node) get(name string) protoreflect.Value { return n.Get(n.field(name)) }
func (n node) child(name string) node             { return node{n.get(name).Message()} }
func (n node) uint(name string) uint64            { return n.get(name).Uint() }

func (n node) enum(name string) string {
	return string(n.field(name).Enum().Values().ByNumber(n.get(name).Enum()).Name())
}

func (n node) list(name string) (values []protoreflect.Value) {
	for list, i := n.get(name).List(), 0; i < list.Len(); i++ {
		values = append(values, list.Get(i))
	}
	return values
}

func (n node) children(name string) (nodes []node) {
	for _, value := range n.list(name) {
		nodes = append(nodes, node{value.Message()})
	}
	return nodes
}

func decode(t failer, schema protoreflect.MessageDescriptor, data []byte) []node {
	m := dynamicpb.NewMessage(schema)
	must(t, proto.Unmarshal(data, m))
	checkFields(t, m)
	return node{m}.children("packet")
}

// checkFields demands what protobuf lets pass. A field of the wrong wire type counts as unknown.
func checkFields(t failer, m protoreflect.Message) {
	if unknown := m.GetUnknown(); len(unknown) > 0 {
		t.Fatalf("%s has unknown fields: % x", m.Descriptor().Name(), unknown)
	}
	for field, value := range m.Range {
		values := []protoreflect.Value{value}
		if field.IsList() {
			values = node{m}.list(string(field.Name()))
		}
		for _, value := range values {
			switch kind := field.Kind(); {
			case kind == protoreflect.MessageKind:
				checkFields(t, value.Message())
			case kind == protoreflect.EnumKind && field.Enum().Values().ByNumber(value.Enum()) == nil,
				kind == protoreflect.StringKind && !utf8.ValidString(value.String()),
				kind == protoreflect.BytesKind && !utf8.Valid(value.Bytes()):
				t.Fatalf("%s is %q", field.FullName(), value)
			}
		}
	}
}
