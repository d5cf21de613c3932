//go:build spicy

package main

const flavour = "spicy"
