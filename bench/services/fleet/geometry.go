package main

import (
	"cmp"
	"math"
	"slices"
)

// place is in radians.
type place struct{ latitude, longitude float64 }

type vehicle struct {
	id int64
	place
}

// placeOf scatters numbers over one city.
func placeOf(n int64) place {
	return place{0.9 + float64(n*7919%4001)*1e-6, 0.2 + float64(n*104729%3001)*1e-6}
}

func parkedVehicles() (all []vehicle) {
	for id := range int64(6000) {
		all = append(all, vehicle{id, placeOf(id + 1000)})
	}
	return all
}

// closest takes the earth as flat, which within a city it nearly is.
func closest(vehicles []vehicle, to place) (best vehicle) {
	least, squeeze := math.Inf(1), math.Cos(to.latitude)
	for _, v := range vehicles {
		north, east := v.latitude-to.latitude, (v.longitude-to.longitude)*squeeze
		if squared := north*north + east*east; squared < least {
			best, least = v, squared
		}
	}
	return best
}

func firstByDistance(vehicles []vehicle, to place) vehicle {
	sorted := slices.Clone(vehicles)
	slices.SortFunc(sorted, func(a, b vehicle) int {
		return cmp.Compare(kilometers(a.place, to), kilometers(b.place, to))
	})
	return sorted[0]
}

func kilometers(a, b place) float64 {
	north, east := math.Sin((b.latitude-a.latitude)/2), math.Sin((b.longitude-a.longitude)/2)
	h := north*north + math.Cos(a.latitude)*math.Cos(b.latitude)*east*east
	return 2 * 6371 * math.Asin(math.Sqrt(h))
}
