//go:build !spicy

package main

const flavour = "plain"
