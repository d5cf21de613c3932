package main

import (
	"net"
	"time"
)

const many = 1200

func answer(to chan int) { to <- 1 }

func call(reply chan int) int { return <-reply }

func watch(stop, changed chan int) {
	select {
	case <-stop:
	case <-changed:
	}
}

func convert(slots chan int) {
	slots <- 1
	time.Sleep(time.Second)
	<-slots
}

func serve(conn net.Conn) {
	go watch(make(chan int), make(chan int))
	conn.Read(make([]byte, 1))
}

func init() {
	// Each comes from a request of its own.
	requests := func(f func()) {
		for range many {
			go func() { go f() }()
		}
	}
	scenes["pile-of-senders"] = func() { requests(func() { answer(make(chan int)) }) }
	scenes["pile-of-receivers"] = func() { requests(func() { call(make(chan int)) }) }
	scenes["pile-in-select"] = func() { requests(func() { watch(make(chan int), make(chan int)) }) }
	scenes["idle-workers"] = func() {
		jobs := make(chan int)
		for range many {
			go idleWorker(jobs)
		}
	}
	scenes["idle-connections"] = func() {
		for range many {
			conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
			check(err)
			go serve(conn)
		}
	}
	scenes["busy-semaphore"] = func() {
		slots := make(chan int, 4)
		requests(func() { convert(slots) })
	}
}
