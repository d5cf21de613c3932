//go:build go1.25

package passing

import (
	"os"
	"testing"
	"testing/synctest"
)

func TestExitInBubble(t *testing.T) {
	if *greeting == "bubble" {
		synctest.Test(t, func(*testing.T) { os.Exit(4) })
	}
}
