package machine

import (
	"strings"
	"testing"
	"testing/fstest"
)

func filesOf(texts map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func TestWarnings(t *testing.T) {
	const governor, idle = "sys/devices/system/cpu/cpufreq/policy3/scaling_governor", "cpu  101 0 100 200 0 0 0 0 0 0"
	for _, c := range []struct {
		files       map[string]string
		later, want string
	}{
		{
			map[string]string{
				governor: "performance\n", "sys/fs/cgroup/cpu.max": "max 100000",
				"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
			},
			idle, "",
		},
		{map[string]string{governor: "powersave\n"}, idle, "governor powersave"},
		{
			map[string]string{
				"proc/self/cgroup": "0::/pods/a\n", "sys/fs/cgroup/pods/cpu.max": "150000 100000",
				"sys/fs/cgroup/pods/a/cpu.max": "max 100000",
			},
			idle, "quota of 1.5 CPUs",
		},
		{
			map[string]string{
				"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
			},
			idle, "quota of 0.5 CPUs",
		},
		{map[string]string{}, "cpu  140 0 110 140 0 0 0 10 40 0", "60% busy"},
	} {
		c.files["proc/stat"] = "cpu  100 0 100 100 0 0 0 0 0 0\ncpu0 1 2 3 4"
		files := filesOf(c.files)
		got := Machine{files}.warnings(func() { files["proc/stat"].Data = []byte(c.later) })
		if len(got) != min(1, len(c.want)) || !strings.Contains(strings.Join(got, ""), c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestDescriptionAndMemory(t *testing.T) {
	m := Machine{filesOf(map[string]string{
		"proc/cpuinfo": "model\t: 1\nmodel name\t: Example 9\n",
		"proc/meminfo": "MemTotal:  8 kB\nMemAvailable:  4 kB\n", "sys/fs/cgroup/memory.max": "3000\n",
	})}
	if d := m.Describe(); d.CPU != "Example 9" || d.MemoryBytes != 8192 || m.FreeMemory() != 3000 {
		t.Errorf("got %+v with %d bytes free", d, m.FreeMemory())
	}
	if other := (Machine{fstest.MapFS{}}); other.FreeMemory() != 0 || other.warnings(func() {}) != nil {
		t.Error("a system without /proc should have nothing to say")
	}
}
