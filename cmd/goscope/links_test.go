package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	mention     = regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\w-]+)?`)
)

// readRepository returns the text of the files with these endings, by their paths from the root.
func readRepository(t *testing.T, endings ...string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(testenv.Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(endings, path.Ext(name)):
			files[name] = string(testenv.ReadFile(t, testenv.Root(name)))
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

// hasAnchor reports whether GitHub gives one of a page's headings this anchor.
func hasAnchor(page, anchor string) bool {
	for _, title := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(title[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestLinksResolve(t *testing.T) {
	pages := readRepository(t, ".md")
	resolve := func(from, file, anchor string) {
		if _, err := os.Stat(testenv.Root(file)); err != nil {
			t.Errorf("%s refers to %s, which does not exist", from, file)
		} else if anchor != "" && !hasAnchor(pages[file], anchor) {
			t.Errorf("%s refers to #%s, which %s lacks", from, anchor, file)
		}
	}
	for name, text := range pages {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(text, ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			switch file, anchor, _ := strings.Cut(match[1], "#"); {
			case file == "":
				resolve(name, name, anchor)
			case !strings.Contains(file, "://"):
				resolve(name, path.Join(path.Dir(name), file), anchor)
			}
		}
	}
	for name, text := range readRepository(t, ".md", ".go", ".ts", ".tsx", ".sql", ".sh", ".yaml", ".yml", "") {
		for _, target := range mention.FindAllString(text, -1) {
			file, anchor, _ := strings.Cut(target, "#")
			resolve(name, file, anchor)
		}
	}
}

func TestIndexListsEveryPage(t *testing.T) {
	pages := readRepository(t, ".md")
	_, index, _ := strings.Cut(pages["README.md"], "\n## Manual\n")
	for name := range pages {
		isPage := strings.HasPrefix(name, "docs/") || path.Dir(name) == "." && name != "README.md"
		if isPage && !strings.Contains(index, "("+name+")") {
			t.Errorf("the README's index lacks %s", name)
		}
	}
}
