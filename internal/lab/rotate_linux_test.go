package lab

import (
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRotationLetsGoOfTheThreads(t *testing.T) {
	sleeper := exec.Command("sleep", "600")
	if err := sleeper.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = sleeper.Process.Kill(), sleeper.Wait() }()
	allowed := func() (cpus unix.CPUSet) {
		if err := unix.SchedGetaffinity(sleeper.Process.Pid, &cpus); err != nil {
			t.Fatal(err)
		}
		return cpus
	}
	before := allowed()
	if cpu := lastCPU(sleeper.Process.Pid, sleeper.Process.Pid); cpu < 0 || !before.IsSet(cpu) {
		t.Errorf("it last ran on CPU %d", cpu)
	}
	release := rotateCPUs(sleeper.Process.Pid)
	during := allowed()
	release()
	if during.Count() != 1 || allowed() != before {
		t.Errorf("it may use %d CPUs while held, and %v after, of %v", during.Count(), allowed(), before)
	}
}
