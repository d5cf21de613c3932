package cli

import "github.com/urfave/cli/v3"

// listFlag takes values with commas between them, and adds to them when repeated. It reads as one string.
// The library's slice flag would not do: whether it splits at commas is set for a whole command.
type listFlag = cli.FlagBase[string, cli.NoConfig, listValue]

type listValue struct {
	text *string
	// given says that text is no longer the default.
	given bool
}

func (listValue) Create(initial string, text *string, _ cli.NoConfig) cli.Value {
	*text = initial
	return &listValue{text: text}
}

func (listValue) ToString(text string) string { return text }

func (v *listValue) Set(text string) error {
	if v.given {
		text = *v.text + "," + text
	}
	*v.text, v.given = text, true
	return nil
}

func (v *listValue) Get() any { return *v.text }

func (v *listValue) String() string { return *v.text }
