package capture

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// relay catches the signals that would end goscope, for it to pass on.
//
// Children share goscope's process group, so that the terminal and job control
// treat them as they would without it. A signal to the whole group has thus
// reached them already, and must not be passed on a second time.
type relay struct {
	signals chan os.Signal
	witness *witness
	// early counts the waiting signals that came before the child existed. They missed it, whoever they were sent to.
	early int
	// stopStatus is 128+N once signal N has asked goscope to stop, and until then 0.
	stopStatus int
}

func newRelay() *relay {
	r := &relay{signals: make(chan os.Signal, 16), witness: newWitness()}
	for _, sig := range relayedSignals {
		// Children inherit an ignored signal, as under nohup, but not a caught one.
		if !signal.Ignored(sig) {
			signal.Notify(r.signals, sig)
		}
	}
	return r
}

// close gives signals their default effect again.
func (r *relay) close() {
	signal.Stop(r.signals)
	r.witness.dismiss()
}

// start runs a function that starts the child, which may be handling signals before that returns.
// One in the instant before the fork is taken to have reached it: the user can repeat that, and cannot undo a second.
func (r *relay) start(launch func() error) error {
	r.early = len(r.signals)
	return launch()
}

// wait waits for cmd, and calls pass for each signal that arrives meanwhile.
func (r *relay) wait(cmd *exec.Cmd, pass func(sig os.Signal, toGroup bool)) error {
	defer tether(cmd.Process)()
	return r.during(cmd.Wait, pass)
}

func (r *relay) during(wait func() error, pass func(sig os.Signal, toGroup bool)) error {
	done := make(chan error, 1)
	go func() { done <- wait() }()
	for {
		select {
		case sig := <-r.signals:
			r.note(sig)
			pass(sig, r.witness.saw(sig) && r.early <= 0)
			r.early--
		case err := <-done:
			// A signal to the group can end the child before goscope hears of it.
			if sig := r.witness.collect(); sig != nil {
				r.note(sig)
			}
			return err
		}
	}
}

func (r *relay) note(sig os.Signal) {
	if number, ok := sig.(syscall.Signal); ok && isStopSignal(sig) {
		r.stopStatus = cmp.Or(r.stopStatus, 128+int(number))
	}
}

func isStopSignal(sig os.Signal) bool {
	return sig == os.Interrupt || sig == syscall.SIGTERM || sig == syscall.SIGHUP || sig == syscall.SIGQUIT
}

func sendSignal(process *os.Process, sig os.Signal) {
	_ = process.Signal(sig) // it may have just exited
}
