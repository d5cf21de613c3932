package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestSyscallHeavy(t *testing.T) {
	write := "syscall.write < os.(*File).Write < main.save:7 < main.main:2"
	calling := func(count int, call, between time.Duration) *sim {
		s := tracetest.NewSim(1)
		for i := range time.Duration(count) {
			s.At(i*(call+between)).Syscall(1, write).At(i*(call+between) + call).Return(1)
		}
		return s
	}
	f := wantOf(t, calling(8000, 15*us, 5*us), "syscall-heavy in main.save")
	wantCost(t, f, Wall, 160*ms) // with the time around each call
	wantPlaces(t, f, "", "os.(*File).Write")
	wantOf(t, calling(8000, 3*us, 50*us), "")
	write = "syscall.write < os.(*File).Write < bufio.(*Writer).Flush < main.save:7 < main.main:2"
	wantAdvice(t, wantOf(t, calling(8000, 15*us, 5*us), "syscall-heavy in main.save"), "Flush less often")
	write = "syscall.write < os.(*File).Write < bufio.(*Writer).Flush < bufio.(*Writer).Write < main.save:7"
	wantOf(t, calling(8000, 15*us, 5*us), "") // the buffer is full each time
	wantOf(t, calling(2, 400*ms, ms), "")
}
