// Adds up the sizes of the messages in a mailbox, on a server that takes a moment to answer each fetch.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"time"

	"github.com/emersion/go-imap"
	"github.com/emersion/go-imap/backend"
	"github.com/emersion/go-imap/backend/memory"
	"github.com/emersion/go-imap/client"
	"github.com/emersion/go-imap/server"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

// mailStore serves one mailbox, whose index is slow to open.
type mailStore struct {
	backend.User
	inbox backend.Mailbox
}

func (s mailStore) Login(*imap.ConnInfo, string, string) (backend.User, error) { return s, nil }
func (s mailStore) GetMailbox(string) (backend.Mailbox, error)                 { return s.inbox, nil }

type storedMailbox struct{ backend.Mailbox }

func (m storedMailbox) ListMessages(uid bool, set *imap.SeqSet, items []imap.FetchItem, ch chan<- *imap.Message) error {
	time.Sleep(time.Millisecond)
	return m.Mailbox.ListMessages(uid, set, items, ch)
}

func startServer(messages int) (*server.Server, string) {
	user, err := memory.New().Login(nil, "username", "password")
	check(err)
	box, err := user.GetMailbox("INBOX")
	check(err)
	inbox := box.(*memory.Mailbox)
	inbox.Messages = nil
	for i := range messages {
		inbox.Messages = append(inbox.Messages, &memory.Message{Uid: uint32(i + 1), Size: uint32(2000 + i*37%50000)})
	}
	srv := server.New(mailStore{user, storedMailbox{inbox}})
	srv.AllowInsecureAuth = true
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go srv.Serve(l)
	return srv, l.Addr().String()
}

func fetchSizes(c *client.Client, from, to uint32) int {
	var set imap.SeqSet
	set.AddRange(from, to)
	messages := make(chan *imap.Message, to-from+1)
	check(c.Fetch(&set, []imap.FetchItem{imap.FetchRFC822Size}, messages))
	size := 0
	for m := range messages {
		size += int(m.Size)
	}
	return size
}

func mailboxUsage(c *client.Client, name string) int {
	box, err := c.Select(name, true)
	check(err)
	if *fixed {
		return fetchSizes(c, 1, box.Messages)
	}
	size := 0
	for n := uint32(1); n <= box.Messages; n++ {
		size += fetchSizes(c, n, n)
	}
	return size
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	srv, addr := startServer(1300)
	defer srv.Close()
	c, err := client.Dial(addr)
	check(err)
	defer c.Logout()
	check(c.Login("username", "password"))
	fmt.Println(mailboxUsage(c, "INBOX"), "bytes in the inbox")
}
