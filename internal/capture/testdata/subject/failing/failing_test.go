package failing

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(m.Run()) }

func TestFail(t *testing.T) { t.Error("as planned") }
