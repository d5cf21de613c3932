package replicas

import (
	"testing"
	"testing/synctest"
	"time"
)

func awaitReplica(distance time.Duration) { time.Sleep(distance) }

func TestReplicas(t *testing.T) {
	t.Run("near", func(t *testing.T) { awaitReplica(200 * time.Millisecond) })
	t.Run("far", func(t *testing.T) { awaitReplica(600 * time.Millisecond) })
}

func TestFirstInParallel(t *testing.T) {
	time.Sleep(100 * time.Millisecond)
	t.Parallel()
	time.Sleep(100 * time.Millisecond)
}

func TestFailover(t *testing.T) { awaitReplica(500 * time.Millisecond) }

func TestShards(t *testing.T) {
	t.Cleanup(func() { time.Sleep(100 * time.Millisecond) })
	for _, name := range []string{"a", "b"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			time.Sleep(200 * time.Millisecond)
		})
	}
}

func TestInABubble(t *testing.T) {
	synctest.Test(t, func(*testing.T) { time.Sleep(time.Hour) })
}

func TestSkipped(t *testing.T) { t.Skip() }
