// Package filter picks goroutine groups, tasks and regions by the names that users give.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/stack"
)

// chooseNames returns the names that a user means by want: that very name if it
// exists, and otherwise all that contain it.
func chooseNames(kind, want string, names []string) ([]string, error) {
	if slices.Contains(names, want) {
		return []string{want}, nil
	}
	chosen := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.Contains(name, want) && !strings.Contains(stack.Tidy(name), want) // as text shows a group
	})
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case len(names) == 0:
		return nil, NoMatch("no %s matches %q: there are none", kind, want)
	}
	const most = 5
	hint := fmt.Sprintf("%q", names[:min(most, len(names))])
	hint = strings.ReplaceAll(hint[1:len(hint)-1], `" "`, `", "`)
	if len(names) > most {
		hint += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return nil, NoMatch("no %s matches %q\nThere are %s", kind, want, hint)
}

// NoMatchError says that a trace has nothing that a Filter asks for.
type NoMatchError struct{ message string }

func (e *NoMatchError) Error() string { return e.message }

// NoMatch returns a [NoMatchError].
func NoMatch(format string, args ...any) error { return &NoMatchError{fmt.Sprintf(format, args...)} }

// Names picks goroutine groups, tasks and regions by name, or by part of it.
// An empty field picks all.
type Names struct {
	Group, Task, Region string
}

// Keep drops the items that want does not choose.
func Keep[T any](items *[]T, kind, want string, nameOf func(T) string) error {
	if want == "" {
		return nil
	}
	names := make([]string, len(*items))
	for i, item := range *items {
		names[i] = nameOf(item)
	}
	chosen, err := chooseNames(kind, want, names)
	*items = slices.DeleteFunc(*items, func(item T) bool { return !slices.Contains(chosen, nameOf(item)) })
	return err
}
