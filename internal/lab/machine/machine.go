// Package machine describes the computer that measures, and what about it disturbs a measurement.
package machine

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/units"
)

// Description is a machine. Only Linux tells its CPU, kernel and memory.
type Description struct {
	OS          string `json:"os"`
	Arch        string `json:"arch"`
	CPUs        int    `json:"cpus"`
	CPU         string `json:"cpu,omitempty"`
	Kernel      string `json:"kernel,omitempty"`
	MemoryBytes int64  `json:"memory_bytes,omitempty"`
}

func (d Description) String() string {
	text := fmt.Sprintf("%s/%s, %s", d.OS, d.Arch, units.Plural(d.CPUs, "CPU"))
	if d.CPU != "" {
		text += ", " + d.CPU
	}
	return text
}

// Machine reads the kernel's files under a root.
type Machine struct{ root fs.FS }

// This returns the machine that the program runs on.
func This() Machine { return Machine{os.DirFS("/")} }

// Describe returns what a result should record.
func (m Machine) Describe() Description {
	return Description{
		OS: runtime.GOOS, Arch: runtime.GOARCH, CPUs: runtime.NumCPU(), CPU: m.field("proc/cpuinfo", "model name"),
		Kernel: m.read("proc/sys/kernel/osrelease"), MemoryBytes: m.memory("MemTotal"),
	}
}

// FreeMemory returns the bytes that new processes can have, or 0 if that is unknown.
func (m Machine) FreeMemory() int64 {
	free := m.memory("MemAvailable")
	limits := []string{"sys/fs/cgroup/memory/memory.limit_in_bytes"}
	for _, dir := range m.cgroups() {
		limits = append(limits, dir+"/memory.max")
	}
	for _, file := range limits {
		if limit := number(m.read(file)); limit > 0 {
			free = min(free, limit)
		}
	}
	return free
}

// Warnings says what will disturb a measurement. It watches the machine for a moment.
func (m Machine) Warnings() []string {
	return m.warnings(func() { time.Sleep(250 * time.Millisecond) })
}

func (m Machine) warnings(wait func()) []string {
	var warnings []string
	if governor := m.scalingGovernor(); governor != "" {
		warnings = append(warnings, fmt.Sprintf("the CPU's frequency varies (governor %s), which adds noise; "+
			"'cpupower frequency-set -g performance' holds it", governor))
	}
	if cpus := m.quota(); cpus > 0 {
		warnings = append(warnings, fmt.Sprintf("a quota of %.3g CPUs can throttle both sides together; "+
			"measure without one if you can", cpus))
	}
	busyBefore, allBefore := m.ticks()
	wait()
	const tooBusy = 0.25
	if busy, all := m.ticks(); all > allBefore && float64(busy-busyBefore) > tooBusy*float64(all-allBefore) {
		warnings = append(warnings, fmt.Sprintf("the machine was %s busy before the run, so intervals will be wider",
			units.Share(busy-busyBefore, all-allBefore)))
	}
	return warnings
}

func (m Machine) scalingGovernor() string {
	files, _ := fs.Glob(m.root, "sys/devices/system/cpu/cpufreq/policy*/scaling_governor") // the pattern is well formed
	for _, file := range files {
		if governor := m.read(file); governor != "performance" && governor != "" {
			return governor
		}
	}
	return ""
}

// quota returns the tightest limit on CPU time in CPUs, or 0.
func (m Machine) quota() float64 {
	limits := []string{
		m.read("sys/fs/cgroup/cpu/cpu.cfs_quota_us") + " " + m.read("sys/fs/cgroup/cpu/cpu.cfs_period_us"),
	}
	for _, dir := range m.cgroups() {
		limits = append(limits, m.read(dir+"/cpu.max"))
	}
	var tightest float64
	for _, limit := range limits {
		quota, period, _ := strings.Cut(limit, " ")
		if cpus := float64(number(quota)) / float64(number(period)); cpus > 0 && (tightest == 0 || cpus < tightest) {
			tightest = cpus
		}
	}
	return tightest
}

// cgroups returns the folder of this process's version 2 control group, and those above it.
func (m Machine) cgroups() []string {
	const top = "sys/fs/cgroup"
	dirs := []string{top}
	own := strings.TrimPrefix(m.field("proc/self/cgroup", "0"), ":")
	for dir := path.Join(top, own); strings.HasPrefix(dir, top+"/"); dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// ticks returns the CPU time since boot. What a hypervisor stole counts as busy.
func (m Machine) ticks() (busy, all int64) {
	const idle, ioWait, steal = 4, 5, 8
	line, _, _ := strings.Cut(m.read("proc/stat"), "\n")
	for i, field := range strings.Fields(line) {
		if i <= steal {
			all += number(field)
		}
		if i <= steal && i != idle && i != ioWait {
			busy += number(field)
		}
	}
	return busy, all
}

func (m Machine) memory(name string) int64 {
	return number(strings.TrimSuffix(m.field("proc/meminfo", name), " kB")) << 10
}

// field returns the value in the first line of the form "name: value".
func (m Machine) field(file, name string) string {
	for line := range strings.Lines(m.read(file)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// read returns "" for a file that this system does not have.
func (m Machine) read(file string) string {
	data, _ := fs.ReadFile(m.root, file)
	return strings.TrimSpace(string(data))
}

// number returns 0 for anything else, such as "max".
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
