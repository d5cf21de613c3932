package notes

type order struct{ id, price int }

func newOrder(id int) *order {
	o := order{id: id}
	return &o
}

func buffer() int {
	b := make([]byte, 1<<20)
	return len(b)
}

func guarded(f func()) {
	defer f()
}

func tiny(a int) int { return a + 1 }

var last *order

func keep(id int) {
	last = newOrder(id)
}

func grow(n int) int {
	s := make([]int, n)
	s = append(s, n)
	return len(s)
}

func start(n int) {
	go func() { tiny(n) }()
}

func put(m map[int]int, n int) {
	m[n] = grow(n)
}
