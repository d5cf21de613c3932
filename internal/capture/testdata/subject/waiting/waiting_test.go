package waiting

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func TestWait(*testing.T) {
	fmt.Println("ready", os.Getpid())
	time.Sleep(time.Hour)
}
