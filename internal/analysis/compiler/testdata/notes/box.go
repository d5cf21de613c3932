package notes

import "example.com/notes/other"

var box = other.Box[int]
