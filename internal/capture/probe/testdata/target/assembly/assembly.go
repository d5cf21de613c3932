// Package assembly has the shapes of code that a compiler seldom makes.
package assembly

func pClobber()
func pLoop()
func pTail()
func end()
func undecodable()

// A function value leads through an ABI wrapper.
var wrapped, never = pClobber, false

// Run calls each function once, and pClobber twice.
func Run() {
	pClobber()
	wrapped()
	pLoop()
	pTail()
	if never {
		undecodable()
	}
}
