package lab

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Revision is a commit's files, in a folder that goes with the lab.
type Revision struct {
	Commit string
	// Dir is the counterpart of the user's folder.
	Dir string
	// mirror stands for the root of the file system.
	mirror string
}

// Original replaces the revision's paths in a text by the user's own.
func (r Revision) Original(text string) string { return strings.ReplaceAll(text, r.mirror, "") }

// CheckOut writes nothing to the user's tree, index or repository. The files lie among links to whatever is
// around the repository or is ignored in it, so that go.work, a replace directive and generated code still work.
func (l *Lab) CheckOut(ctx context.Context, name string) (r Revision, _ error) {
	out, err := git(ctx, l.options.Dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return r, fmt.Errorf("git: %w\n-base names a revision of the git repository that you are in", err)
	}
	root, prefix, _ := strings.Cut(out, "\n")
	r.Commit, err = git(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return r, fmt.Errorf("git knows no commit %q\n"+
			"Name a branch, a tag or a commit; a shallow clone may need a fetch", name)
	}
	r.mirror, err = filepath.EvalSymlinks(l.dir)
	if err != nil {
		return r, err
	}
	r.mirror = filepath.Join(r.mirror, "base")
	r.Dir = filepath.Join(r.mirror, root, prefix)
	if err := l.writeCommit(ctx, root, r.Commit, r.mirror); err != nil {
		return r, fmt.Errorf("checking out %s: %w", name, err)
	}
	ignored, err := git(ctx, root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return r, err
	}
	var linked []string
	for name := range strings.SplitSeq(ignored, "\x00") {
		linked = append(linked, filepath.Join(root, name))
	}
	for dir := root; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		entries, _ := os.ReadDir(dir) // what cannot be listed is not linked
		for _, entry := range entries {
			linked = append(linked, filepath.Join(dir, entry.Name()))
		}
	}
	for _, path := range linked {
		_ = os.Symlink(path, filepath.Join(r.mirror, path)) // the revision has its own, or lacks the folder
	}
	return r, os.MkdirAll(r.Dir, 0o700)
}

// writeCommit goes through an index of its own. 'git archive' would leave out what is marked export-ignore.
func (l *Lab) writeCommit(ctx context.Context, repository, commit, mirror string) error {
	index := filepath.Join(l.dir, "index")
	if err := os.Remove(index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var entries []byte
	for _, args := range [][]string{
		{"read-tree", commit},
		{"checkout-index", "--all", "--force", "--prefix=" + filepath.Join(mirror, repository) + "/"},
		{"ls-files", "-z", "--stage"},
	} {
		cmd := gitCommand(repository, append([]string{
			"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false",
			"-c", "core.hooksPath=" + os.DevNull,
		}, args...))
		cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE="+index)
		var err error
		entries, err = run(ctx, cmd)
		if err != nil {
			return err
		}
	}
	const submodule = "160000 "
	for entry := range strings.SplitSeq(string(entries), "\x00") {
		facts, path, _ := strings.Cut(entry, "\t")
		path = filepath.Join(repository, path)
		if !strings.HasPrefix(facts, submodule) {
			continue
		}
		if _, err := os.Stat(filepath.Join(path, ".git")); err != nil {
			continue // the user has not checked it out either
		}
		if err := l.writeCommit(ctx, path, strings.Fields(facts)[1], mirror); err != nil {
			return err
		}
	}
	return nil
}

func gitCommand(dir string, args []string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	return cmd
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := run(ctx, gitCommand(dir, args))
	return strings.TrimSuffix(string(out), "\n"), err
}
