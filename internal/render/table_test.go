package render

import "testing"

func TestNarrowTerminal(t *testing.T) {
	p := &page{Terminal: Terminal{Width: 30}}
	table := newTable("group ", "count", "running", "blocked")
	table.add("example.com/shop/store.(*Store).insertOrder", "12", "1.25s", "340ms")
	p.table(table)
	p.chart("size", []float64{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 7, 7, 7, 7, 7, 7, 7, 1, 5}, 7)
	const want = `  group                  count
      running  blocked
  …(*Store).insertOrder     12
        1.25s    340ms
size        ▁▁▁▁▁████▄
`
	if got := p.text.String(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestANarrowListKeepsItsFirstItem(t *testing.T) {
	p, table := &page{Terminal: Terminal{Width: 28}}, newTable("count").withExtra("goes on ")
	table.add("1", "syscall 69%, blocked syscall 19%")
	p.table(table)
	if got, want := p.text.String(), "  count  goes on\n      1  syscall 69%\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
