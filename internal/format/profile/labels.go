package profile

// ByLabel returns, for each key, the profile's value by that label's value.
func (p *Profile) ByLabel() map[string][]Part {
	sums := map[string]map[string]int64{}
	for _, s := range p.Samples {
		for key, values := range s.AllLabels() {
			if sums[key] == nil {
				sums[key] = map[string]int64{}
			}
			for _, value := range values {
				sums[key][value] += s.Value
			}
		}
	}
	byKey := map[string][]Part{}
	for key, byValue := range sums {
		byKey[key] = partsOf(byValue)
	}
	return byKey
}
