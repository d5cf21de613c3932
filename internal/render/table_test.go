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
