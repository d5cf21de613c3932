// Appends a steady flow of user actions to the rotating audit log of their team.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

type trail struct {
	dir  string
	logs map[string]*lumberjack.Logger
}

func (t *trail) record(team, action string) error {
	out := t.logs[team]
	if out == nil {
		out = &lumberjack.Logger{Filename: filepath.Join(t.dir, team+".log"), MaxSize: 10}
		if *fixed {
			t.logs[team] = out
		} else {
			defer out.Close()
		}
	}
	_, err := fmt.Fprintln(out, time.Now().Format(time.RFC3339), action)
	return err
}

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp("", "audit")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	t := &trail{dir, map[string]*lumberjack.Logger{}}
	teams := []string{"sales", "support", "finance"}
	tick := time.NewTicker(3 * time.Millisecond)
	defer tick.Stop()
	for i := range 600 {
		<-tick.C
		if err := t.record(teams[i%len(teams)], fmt.Sprintf("user %d opened document %d", i%17, i)); err != nil {
			log.Fatal(err)
		}
	}
	for _, out := range t.logs {
		out.Close()
	}
	fmt.Println("600 actions recorded;", runtime.NumGoroutine(), "goroutines")
}
