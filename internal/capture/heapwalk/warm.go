package heapwalk

// warmer brings into the processor's cache what some jobs will read. Each of its loops has
// many misses under way at once, where the walk would wait for each in turn. See bench/bigheap.
type warmer struct {
	regions []*Region
	targets []target
	sum     uint64 // only keeps the loads from being optimized away
}

type target struct {
	address uint64
	arena   *arena
}

func (w *warmer) warm(m *memory, jobs []job) {
	w.regions, w.targets = w.regions[:0], w.targets[:0]
	for _, j := range jobs {
		w.regions = append(w.regions, m.regionOf(j.address))
	}
	for i, r := range w.regions {
		b, _ := r.blockOf(jobs[i].address)
		w.sum += b.known
	}
	for i, r := range w.regions {
		w.sum += r.word(jobs[i].address)
	}
	for i, r := range w.regions {
		end := jobs[i].address + min(jobs[i].size(), batchBytes)
		for at := r.nextPointer(jobs[i].address, end); at < end; at = r.nextPointer(at+word, end) {
			address := r.word(at)
			if a := m.arenas[address/arenaSize]; a != nil {
				w.targets = append(w.targets, target{address, a})
			}
		}
	}
	for _, t := range w.targets {
		w.sum += t.arena.covered[t.address%arenaSize/word/64]
	}
	for _, t := range w.targets {
		if t.arena.covers(t.address) {
			continue
		}
		if r := t.arena.spans[t.address%arenaSize/pageSize]; r != nil {
			w.sum += r.Base + uint64(len(r.blocks)) + r.counted[0]
		}
	}
}
