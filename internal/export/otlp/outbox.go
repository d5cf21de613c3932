package otlp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/export/otlp/wire"
)

// batchBytes is the size at which a request of spans or metrics is sent. As JSON it stays
// under 1 MiB, the longest line that the Collector reads from a file by default.
const batchBytes = 256 << 10

const mostMessages = 3

// outbox sends one signal's requests while the next are made, and keeps count.
type outbox struct {
	ctx    context.Context
	signal wire.Signal
	to     wire.Destination
	slots  chan struct{}
	tried  bool

	sending sync.WaitGroup
	mu      sync.Mutex
	outcome Outcome
}

func newOutbox(ctx context.Context, signal wire.Signal, to wire.Destination) *outbox {
	slots := 1 // a store of time series takes points only in order
	if signal == wire.Traces {
		slots = to.Concurrency()
	}
	return &outbox{ctx: ctx, signal: signal, to: to, slots: make(chan struct{}, slots)}
}

func (o *outbox) sendMessage(request proto.Message, items int) error {
	encoded, err := proto.Marshal(request)
	if err != nil {
		return err
	}
	return o.send(encoded, items)
}

// send takes over the request. It returns an error once there is no use in making more.
func (o *outbox) send(request []byte, items int) error {
	o.slots <- struct{}{}
	if err := o.stopped(); err != nil {
		<-o.slots
		return err
	}
	o.sending.Go(func() {
		receipt, err := o.to.Send(o.ctx, o.signal, request)
		o.book(int64(items), receipt, err)
		<-o.slots
	})
	if !o.tried { // a server that takes nothing is asked only once
		o.tried = true
		o.sending.Wait()
	}
	return o.stopped()
}

func (o *outbox) book(items int64, receipt wire.Receipt, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if failure, ok := errors.AsType[*wire.Failure](err); ok && failure.Kind == wire.BadData {
		receipt = wire.Receipt{Rejected: items, Message: plaintext.Cause(failure)}
	} else if err != nil {
		o.outcome.Stopped = cmp.Or(o.outcome.Stopped, err)
		return
	}
	rejected := min(max(0, receipt.Rejected), items)
	o.outcome.Accepted += items - rejected
	o.outcome.Rejected += rejected
	said := o.outcome.Messages
	if receipt.Message != "" && len(said) < mostMessages && !slices.Contains(said, receipt.Message) {
		o.outcome.Messages = append(o.outcome.Messages, receipt.Message)
	}
}

func (o *outbox) stopped() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return cmp.Or(o.outcome.Stopped, o.ctx.Err())
}

func (o *outbox) close() Outcome {
	o.sending.Wait()
	o.outcome.Stopped = o.stopped()
	return o.outcome
}
