package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestConnectionChurn(t *testing.T) {
	const dials = "net.(*netFD).connect < net.(*Dialer).DialContext " +
		"< example.com/lib.dial:3 < example.com/lib.Get:2 < main.fetch:7 < main.main:1"
	dialling := func(count int, each time.Duration) *sim {
		s := tracetest.NewSim(2)
		for i := range time.Duration(count) {
			s.At(i*each).Syscall(1, "syscall.connect < "+dials).At(i*each + 50*us).Return(1)
			timerWait(s, 1, i*each+50*us, (i+1)*each, "network", dials).Syscall(1, "syscall.getsockopt < "+dials).
				Return(1)
		}
		return s
	}
	f := wantOf(t, dialling(200, 2*ms), "connection-churn in main.fetch")
	wantCost(t, f, Wall, 400*ms)
	wantPlaces(t, f, "example.com/lib.Get", "")
	wantWords(t, f, "200 of them")
	wantOf(t, dialling(3, 40*ms), "")
}
