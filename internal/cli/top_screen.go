package cli

import (
	"context"
	"fmt"

	"github.com/gdamore/tcell/v2"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/live"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/render"
)

// topScreen is the terminal while top has it.
type topScreen struct {
	tcell.Screen
	watch  *live.Watch
	now    *model.Live // nil at first
	notice string
	saved  []string
}

// showOnScreen returns the recordings that were saved.
func showOnScreen(ctx context.Context, watch *live.Watch) (saved []string, err error) {
	s := &topScreen{watch: watch}
	s.Screen, err = tcell.NewScreen()
	if err == nil {
		err = s.Init()
	}
	if err != nil {
		return nil, fmt.Errorf("the terminal cannot be used: %w\nGive -json", err)
	}
	defer s.Fini()

	ctx, quit := context.WithCancel(ctx)
	defer quit()
	events, reports, ended := make(chan tcell.Event), make(chan *model.Live), make(chan error)
	go s.ChannelEvents(events, ctx.Done())
	go func() {
		ended <- watch.Run(ctx, func(now *model.Live) error {
			reports <- now
			return nil
		})
	}()
	for {
		s.draw()
		select {
		case err := <-ended:
			return s.saved, err
		case s.now = <-reports:
		case event, isOpen := <-events:
			if !isOpen || s.quitsOn(event) {
				events = nil
				quit()
			}
		}
	}
}

func (s *topScreen) quitsOn(event tcell.Event) bool {
	switch event := event.(type) {
	case *tcell.EventResize:
		s.Sync()
	case *tcell.EventError: // the terminal is gone
		return true
	case *tcell.EventKey:
		if event.Key() == tcell.KeyRune && event.Rune() == 's' {
			s.save()
		}
		return event.Rune() == 'q' || event.Key() == tcell.KeyCtrlC || event.Key() == tcell.KeyEscape
	}
	return false
}

func (s *topScreen) save() {
	dir, err := s.watch.Save()
	if err != nil {
		s.notice = "not saved: " + plaintext.Cause(err)
		return
	}
	s.notice, s.saved = "saved in "+dir, append(s.saved, dir)
}

func (s *topScreen) draw() {
	width, height := s.Size()
	lines := []string{"Waiting for the first second of the trace"}
	if s.now != nil {
		lines = render.Live(s.now, width, height-1)
	}
	s.Clear()
	for y, line := range lines[:min(len(lines), max(0, height-1))] {
		s.PutStrStyled(0, y, line, tcell.StyleDefault.Bold(y == 0))
	}
	keys := "s: save the last half minute   q: quit"
	if s.notice != "" {
		keys = "s: save   q: quit   " + plaintext.Clean(s.notice)
	}
	s.PutStrStyled(0, height-1, fmt.Sprintf("%-*s", width, keys), tcell.StyleDefault.Reverse(true))
	s.Show()
}
