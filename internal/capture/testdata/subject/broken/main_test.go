package main

import "testing"

func TestNothing(*testing.T) {}
