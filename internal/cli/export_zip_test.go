package cli

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/testenv"
)

// expanded returns data, followed by all that is compressed in it, at any depth.
func expanded(data []byte) []byte {
	all := slices.Clone(data)
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		all = append(all, expanded(must(io.ReadAll(r)))...)
	} else if r, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		for _, f := range r.File {
			all = append(all, expanded(must(fs.ReadFile(r, f.Name)))...)
		}
	}
	return all
}

// figuresOf lists the numbers of a JSON report with their paths. Names break ties in
// the report's lists, so it asks for whole lists and sorts the numbers.
func figuresOf(t *testing.T, input string) (list []string) {
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, inner := range v {
				if key != "files" && key != "manifest" {
					walk(path+"."+key, inner)
				}
			}
		case []any:
			for _, inner := range v {
				walk(path, inner)
			}
		case float64:
			list = append(list, fmt.Sprint(path, "=", v))
		}
	}
	stdout, _ := succeed(t, "report", "-json", "-top", "1000000", input)
	var report any
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		t.Fatal(err)
	}
	walk("", report)
	slices.Sort(list)
	return list
}

func wantSameFigures(t *testing.T, original, exported string) {
	t.Helper()
	want, got := figuresOf(t, original), figuresOf(t, exported)
	if len(want) < 20 || !slices.Equal(want, got) {
		without := func(a, b []string) []string {
			return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
		}
		t.Errorf("%s has %d figures, want %d: lost %.600s, gained %.600s",
			exported, len(got), len(want), fmt.Sprint(without(want, got)), fmt.Sprint(without(got, want)))
	}
}

func TestZipKeepsFiguresOfExamples(t *testing.T) {
	testenv.Full(t, "slow")
	traces := must(filepath.Glob(testenv.Root("internal", "verdict", "testdata", "*")))
	if len(traces) == 0 {
		t.Fatal("no traces")
	}
	for _, input := range append(traces, testenv.Root("internal", "cli", "testdata", "recordings",
		"format1-profiles")) {
		for _, anonymize := range []string{"-anonymize=false", "-anonymize", "-keep-args"} {
			out := filepath.Join(t.TempDir(), filepath.Base(input)+anonymize+".zip")
			succeed(t, "export", "-format", "zip", anonymize, "-o", out, input)
			wantSameFigures(t, input, out)
		}
	}
}

// plantSecrets adds what other recorders, and accidents, put into a recording.
func plantSecrets(t *testing.T, dir string) {
	edit := func(name string, change func([]byte) []byte) {
		old, _ := os.ReadFile(filepath.Join(dir, name)) // some are new
		writeIn(t, dir, name, change(old))
	}
	edit("manifest.json", func(old []byte) []byte {
		var fields map[string]any
		if err := json.Unmarshal(old, &fields); err != nil {
			t.Fatal(err)
		}
		maps.Copy(fields, map[string]any{
			"service": "secretservice", "url": "http://secreturl",
			"trigger": "secrettrigger", "warnings": []string{"secretwarning"},
			"host": "secrethost", "version": "secretversion",
			"secretfield": 1, "go_version": "go1.26.8-secrettoolchain",
		})
		return must(json.Marshal(fields))
	})
	edit("trace.out", func(old []byte) []byte {
		return slices.Concat([]byte("secretbefore\n"), old[:16], []byte("secretinside\n"), old[16:],
			[]byte("secretafter\n"))
	})
	edit("cpu.pprof", func(old []byte) []byte {
		p := must(pprof.ParseData(old))
		p.Comments, p.DocURL, p.DropFrames = []string{"secretcomment"}, "http://secretdoc", "secretdrop"
		p.Mapping = append(p.Mapping, &pprof.Mapping{ID: 999, File: "/secretmapping", BuildID: "secretbuild"})
		p.Sample[0].NumLabel = map[string][]int64{"secretnumber": {7}}
		var data bytes.Buffer
		mustSucceed(t, p.Write(&data))
		return data.Bytes()
	})
	edit("metrics.jsonl", func(old []byte) []byte {
		return bytes.Replace(old, []byte(`"values":{`), []byte(`"secretextra":1,"values":{"/secretmetric:bytes":1,`), 1)
	})
	edit("calls.json", func(old []byte) []byte {
		return bytes.Replace(old, []byte(`"func":`), []byte(`"later":"secretlater","func":`), 1)
	})
	for name, content := range map[string]string{"secretnotes.txt": "secretcontent", "perf.data": "main.secretsample",
		"perf.txt": "main.secretsymbol"} {
		writeIn(t, dir, name, []byte(content))
	}
}

func TestAnonymizedZipHoldsNoSecret(t *testing.T) {
	work := t.TempDir()
	dir, dump := filepath.Join(work, "secretrecording"), filepath.Join(work, "secretlog.txt")
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, args...)
		cmd.Dir = testenv.Root("internal", "cli", "testdata", "secrets")
		cmd.Env = append(os.Environ(), "GOTRACEBACK=all", "GOWORK=off")
		return cmd
	}
	run := func(cmd *exec.Cmd) {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	run(command("go", "build", "-C", testenv.Root(), "-o", work, "./cmd/goscope"))
	run(command(filepath.Join(work, "goscope"), "run", "-calls", "./...", "-calls-func", "secretCall|SecretMethod",
		"-o", dir, ".", "secretargument"))
	plantSecrets(t, dir)
	crash, _ := command("go", "run", ".", "and", "panic").CombinedOutput() // it must fail
	crash = bytes.Replace(crash, []byte("main.main()"), []byte("main.main(0x5ec2e7a26)"), 1)
	mustSucceed(t, os.WriteFile(dump, append([]byte("secretstray\n"), crash...), 0o600))

	plain, hidden := filepath.Join(work, "plain.zip"), filepath.Join(work, "hidden.zip")
	succeed(t, "export", "-format", "zip", "-keep-args", "-o", plain, dir, dump)
	_, warnings := succeed(t, "export", "-format", "zip", "-anonymize", "-keep-args", "-o", hidden, dir, dump)
	if !strings.Contains(warnings, "left out perf.data, perf.txt, secretnotes.txt,") ||
		!strings.Contains(warnings, "manifest: secretfield\n") {
		t.Errorf("warnings:\n%s", warnings)
	}
	secrets := []string{goEnv(t, "GOROOT"), testenv.Root(), "5ec2e7a26", "secret"}
	for word := range strings.FieldsSeq(`module folder file type field method inliner waiter task category message
		region key value panic argument service url trigger warning host version toolchain before inside after comment
		doc drop mapping build number extra metric notes content recording log stray call later sample symbol`) {
		secrets = append(secrets, "secret"+word)
	}
	inPlain, inHidden := bytes.ToLower(expanded(testenv.ReadFile(t, plain))),
		bytes.ToLower(expanded(testenv.ReadFile(t, hidden)))
	for _, secret := range secrets {
		secret := []byte(strings.ToLower(filepath.ToSlash(secret)))
		if !bytes.Contains(inPlain, secret) || bytes.Contains(inHidden, secret) {
			t.Errorf("%s: in the plain zip %t, in the anonymized one %t",
				secret, bytes.Contains(inPlain, secret), bytes.Contains(inHidden, secret))
		}
	}
	for _, readable := range []string{"main.main", "sync.(*mutex).lock", "time.sleep", "runtime/proc.go",
		"select (no cases)"} {
		if !bytes.Contains(inHidden, []byte(readable)) {
			t.Errorf("%s is gone", readable)
		}
	}
	wantSameFigures(t, plain, hidden)

	// One alias serves all files, and the list leads back from it.
	aliasOf := func(name string) string {
		before, _, _ := strings.Cut(string(testenv.ReadFile(t, filepath.Join(work, "hidden.names.tsv"))),
			fmt.Sprintf("\t%q\n", name))
		return before[strings.LastIndexByte(before, '\n')+1:]
	}
	waiter, method := "main."+aliasOf("secretWaiter"), "(*"+aliasOf("SecretType")+")."+aliasOf("SecretMethod")
	unpacked := filepath.Join(work, "unpacked")
	files := must(zip.OpenReader(hidden))
	defer files.Close()
	mustSucceed(t, os.CopyFS(unpacked, files))
	find := func(name string) string { return must(filepath.Glob(filepath.Join(unpacked, "*", name)))[0] }
	for _, want := range [][2]string{{"trace.out", waiter}, {"single.txt", waiter}, {"trace.out", method},
		{"calls.json", method}} {
		if !bytes.Contains(testenv.ReadFile(t, find(want[0])), []byte(want[1])) {
			t.Errorf("%s lacks %s", want[0], want[1])
		}
	}
	if kept := testenv.ReadFile(t, find("calls.bin")); len(kept) <= len(calls.Header) ||
		!bytes.Equal(kept, testenv.ReadFile(t, filepath.Join(dir, "calls.bin"))) {
		t.Errorf("calls.bin has changed, or is empty: %q", kept)
	}
	run(command("go", "tool", "trace", "-pprof=sync", find("trace.out")))
	run(command("go", "tool", "pprof", "-top", find("cpu.pprof")))
}
