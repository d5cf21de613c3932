package main

import "testing"

func TestGreet(*testing.T) { greet() }
