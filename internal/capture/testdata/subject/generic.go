package main

//go:noinline
func burnGeneric[T any](T) { burn() }

func init() { scenes["generic"] = func() { burnGeneric(1) } }
