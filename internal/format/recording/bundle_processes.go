package recording

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// process is the members of a bundle that are of one process.
type process struct {
	// home is their folder, and words tell them from the others there.
	home, words string
	members     []*member
}

var (
	timestamp = regexp.MustCompile(`(19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d` +
		`([T_ .-]?\d\d[-_:.]?\d\d([-_:.]?\d\d(\.\d+)?)?)?` +
		`(Z|[+-]\d\d:?\d\d\b)?|\d\d:\d\d:\d\d|1\d{9}(\d{3})*`)
	// node matches what names a machine or a member of a cluster, as in "nodes/2", "host-a" and an address.
	node = regexp.MustCompile(`(?i)\d+(\.\d+){3}|` +
		`(node|host|pod|peer|member|replica|instance|server)s?[-_/]?[\pL\d]*`)
	word      = regexp.MustCompile(node.String() + `|[\pL\d]+`)
	extension = regexp.MustCompile(`(\.[a-z]+)?(\.gz)?$`)
	number    = regexp.MustCompile(`\d+`)
)

func undated(name string) string { return timestamp.ReplaceAllString(name, "") }

// inOrder compares names as people do, with 9 before 10.
func inOrder(a, b string) int {
	padded := func(name string) string {
		return number.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%020s", digits) })
	}
	return strings.Compare(padded(a), padded(b))
}

func (p *process) key() string { return path.Join(p.home, p.words) }

// name is that of its file, or of the folder that has them all.
func (p *process) name() string {
	first := p.members[0]
	if len(p.members) == 1 && !first.isOwn {
		return first.name
	}
	return p.key()
}

// processes divides the members by their paths, and joins again what names and content show to be one process.
func (b *bundle) processes() []*process {
	homes := b.homes()
	var all []*process
	for _, home := range slices.SortedFunc(maps.Keys(homes), inOrder) {
		all = append(all, divide(home, homes[home])...)
	}
	all = b.joinInstants(all)
	// What lies above just one process, such as a trace of its whole time, is of that process.
	for i := len(all) - 1; i >= 0; i-- {
		outer := all[i]
		isInner := func(p *process) bool {
			return p != outer && (outer.key() == "." || strings.HasPrefix(p.key()+"/", outer.key()+"/"))
		}
		first := slices.IndexFunc(all, isInner)
		if first >= 0 && !slices.ContainsFunc(all[first+1:], isInner) && b.compare(outer, all[first]) != different {
			outer.members = append(outer.members, all[first].members...)
			all = slices.Delete(all, first, first+1)
			i = slices.Index(all, outer)
		}
	}
	return all
}

// homes looks through the folders that only sort files by kind.
func (b *bundle) homes() map[string][]*member {
	families, twins := map[string]map[string]bool{}, map[[3]string]map[string]bool{}
	twinKey := func(m *member) [3]string {
		return [3]string{path.Dir(path.Dir(m.name)), undated(path.Base(m.name)), m.family}
	}
	for _, m := range b.members {
		addTo(twins, twinKey(m), path.Dir(m.name))
		for dir := m.name; dir != "."; {
			dir = path.Dir(dir)
			addTo(families, undated(dir), m.family)
		}
	}
	homes := map[string][]*member{}
	for _, m := range b.members {
		home := path.Dir(m.name)
		switch {
		case m.isOwn:
			home = path.Clean(strings.TrimSuffix(m.name, ownName(m.name)))
		case len(twins[twinKey(m)]) == 1 && len(families["."]) > 1:
			for len(families[undated(home)]) == 1 {
				home = path.Dir(home)
			}
		}
		homes[home] = append(homes[home], m)
	}
	return homes
}

func addTo[K comparable](sets map[K]map[string]bool, key K, value string) {
	if sets[key] == nil {
		sets[key] = map[string]bool{}
	}
	sets[key][value] = true
}

// divide goes by the words that are in the names of several kinds of file, and not in all. Files of one kind go singly.
func divide(home string, members []*member) (all []*process) {
	wordsOf := func(m *member) []string {
		if m.isOwn {
			return nil
		}
		return word.FindAllString(extension.ReplaceAllString(undated(strings.TrimPrefix(m.name, home+"/")), ""), -1)
	}
	families, having, byFamily := map[string]map[string]bool{}, map[[2]string]map[string]bool{}, map[string]int{}
	for _, m := range members {
		byFamily[m.family]++
		for _, w := range wordsOf(m) {
			addTo(families, w, m.family)
			addTo(having, [2]string{w, m.family}, m.name)
		}
	}
	tellsApart := func(w string) bool {
		varying := 0
		for family := range families[w] {
			if len(having[[2]string{w, family}]) < byFamily[family] {
				varying++
			}
		}
		return varying > 1 || varying == 1 && node.MatchString(w) && number.MatchString(w)
	}
	byWords := map[string]*process{}
	goSingly := len(byFamily) == 1 && len(members) > 1 && !anyIsOwn(members)
	for _, m := range members {
		words := strings.Join(slices.DeleteFunc(wordsOf(m), func(w string) bool { return !tellsApart(w) }), "-")
		if goSingly {
			words = path.Base(m.name)
		}
		if byWords[words] == nil {
			byWords[words] = &process{home: home, words: words}
			all = append(all, byWords[words])
		}
		byWords[words].members = append(byWords[words].members, m)
	}
	slices.SortFunc(all, func(a, b *process) int { return inOrder(a.words, b.words) })
	return all
}

// joinInstants tries each with the last one that has the same name but for its time, or else with the one before.
func (b *bundle) joinInstants(parts []*process) (all []*process) {
	last, joined := map[string]*process{}, map[*process]*process{}
	for i, p := range parts {
		before := last[undated(p.key())]
		if before == nil && i > 0 {
			before = parts[i-1]
		}
		last[undated(p.key())] = p
		if before == nil || !b.areInstants(before, p) {
			joined[p] = &process{p.home, p.words, slices.Clone(p.members)}
			all = append(all, joined[p])
			continue
		}
		whole := joined[before]
		whole.members, joined[p] = append(whole.members, p.members...), whole
		if whole.home != p.home {
			whole.home = cmp.Or(sharedParts(whole.home, p.home, "/"), ".")
		}
		if undated(whole.words) != p.words {
			whole.words = sharedParts(whole.words, p.words, "-")
		}
	}
	return all
}

// sharedParts keeps what two paths or names share, which may be the name of a node after that of an instant.
func sharedParts(a, b, separator string) string {
	isOwn := func(part string) bool { return !slices.Contains(strings.Split(b, separator), part) }
	return strings.Join(slices.DeleteFunc(strings.Split(a, separator), isOwn), separator)
}

func (b *bundle) areInstants(p, q *process) bool {
	nodesOf := func(p *process) []string { return node.FindAllString(undated(p.key()), -1) }
	unnumbered := func(p *process) string { return number.ReplaceAllString(p.key(), "") }
	switch {
	case !slices.Equal(nodesOf(p), nodesOf(q)):
		return false
	case undated(p.key()) == undated(q.key()),
		p.home == q.home && (unnumbered(p) == unnumbered(q) || len(p.members) == 1 && len(q.members) == 1):
		return b.compare(p, q) != different
	}
	return (p.home == q.home || unnumbered(p) == unnumbered(q)) && b.compare(p, q) == same
}

// likeness is what content says of whether two sets of files are of one process.
type likeness int

const (
	different likeness = iota - 1
	unknown
	same
)

func (b *bundle) compare(p, q *process) likeness {
	found := unknown
	for _, kind := range []FileKind{KindCPU, KindHeap, KindDump} {
		ours, theirs := p.ofKind(kind), q.ofKind(kind)
		if len(ours) == 0 || len(theirs) == 0 {
			continue
		}
		pair := []*member{ours[len(ours)-1], theirs[0]}
		slices.SortFunc(pair, oldestFirst)
		one := b.comparePair(pair[0], pair[1])
		if one == different {
			return different
		}
		found = max(found, one)
	}
	if found == unknown && len(p.ofKind(KindTrace)) > 0 && len(q.ofKind(KindTrace)) > 0 {
		return different // a recording has one trace
	}
	return found
}

func (b *bundle) comparePair(early, late *member) likeness {
	switch {
	case early.kind == KindCPU && late.overlaps(early):
		return different
	case early.kind == KindHeap && early.duration == 0 && late.duration == 0 && late.time.After(early.time):
		before, _ := parseProfile(b.files, early.name, KindHeap) // one that is damaged says nothing
		after, _ := parseProfile(b.files, late.name, KindHeap)
		if before == nil || after == nil || before.Empty() || early.time.IsZero() {
			return unknown
		}
		if _, err := after.Since(before); err != nil {
			return different
		}
		return same
	case early.detail() == full && late.detail() == full:
		if late.dump.Follows(early.dump) || early.dump.Follows(late.dump) {
			return same
		}
		return different
	}
	return unknown
}

// overlaps reports whether a CPU profile begins within another, which no two of one process do.
func (m *member) overlaps(earlier *member) bool {
	const rounding = 10 * time.Millisecond
	return !m.time.IsZero() && m.time.Before(earlier.time.Add(earlier.duration-rounding))
}

// ofKind returns those members, oldest first.
func (p *process) ofKind(kind FileKind) []*member {
	members := slices.DeleteFunc(slices.Clone(p.members), func(m *member) bool { return m.kind != kind })
	slices.SortStableFunc(members, oldestFirst)
	return members
}

func oldestFirst(a, b *member) int {
	numbers := func(m *member) string { return strings.Join(number.FindAllString(m.name, -1), " ") }
	ofA, ofB := numbers(a), numbers(b)
	byNumbers := inOrder(ofA, ofB)
	if ofA == "" || ofB == "" {
		byNumbers = -byNumbers // one that is kept without a number is the latest
	}
	return cmp.Or(a.time.Compare(b.time), byNumbers, slices.Compare(a.age(), b.age()), inOrder(a.name, b.name))
}

// age rises with that of a dump's process: it is the longest wait, and the highest id.
func (m *member) age() []uint64 {
	age := make([]uint64, 2)
	if m.dump != nil {
		for _, g := range m.dump.Groups {
			for _, one := range g.Each {
				age[0], age[1] = max(age[0], uint64(one.Wait)), max(age[1], one.ID)
			}
		}
	}
	return age
}
