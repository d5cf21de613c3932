// Package tools is a module of its own, whose path lies in the app's.
package tools

func Call(f func()) { f() }
