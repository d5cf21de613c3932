package recording

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCreateRefusesAFolderWithFiles(t *testing.T) {
	parent := t.TempDir()
	for range 2 {
		if err := Create(filepath.Join(parent, "a", "b")); err != nil {
			t.Errorf("a new or empty folder: %v", err)
		}
	}
	if err := Create(parent); err == nil || !strings.Contains(err.Error(), "already holds files") {
		t.Errorf("a folder with files gives %v", err)
	}
}

func TestCreateDatedSortsByTime(t *testing.T) {
	root := filepath.Join(t.TempDir(), DefaultRoot)
	start := time.Date(2026, 3, 14, 9, 15, 2, 0, time.UTC)
	var names []string
	for _, now := range []time.Time{start, start, start.Add(time.Millisecond).In(time.FixedZone("", -8*3600))} {
		dir, err := CreateDated(root, "../a b", now)
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, strings.TrimPrefix(dir, root+string(filepath.Separator)))
	}
	want := []string{"20260314-091502.000-.._a_b", "20260314-091502.000-.._a_b-2", "20260314-091502.001-.._a_b"}
	if !slices.Equal(names, want) {
		t.Errorf("the folders are %q, want %q", names, want)
	}
	if ignore, err := os.ReadFile(filepath.Join(root, ".gitignore")); string(ignore) != "*\n" {
		t.Errorf(".gitignore holds %q, %v", ignore, err)
	}
}

func TestWriteManifestReplacesTheLastOne(t *testing.T) {
	dir := t.TempDir()
	for _, want := range []Manifest{{Service: "a long name at first"}, {Service: "short", End: time.Now()}} {
		if err := WriteManifest(dir, &want); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(filepath.Join(dir, ManifestFile))
		if err != nil {
			t.Fatal(err)
		}
		var got Manifest
		if err := json.Unmarshal(data, &got); err != nil || got.Service != want.Service {
			t.Errorf("the manifest is %s, %v", data, err)
		}
	}
	if entries, err := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("a finished recording holds %v, %v", entries, err)
	}
}
