// Closes the month for two tenants and publishes an event for each of their invoices.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
	"github.com/segmentio/kafka-go/protocol/produce"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

// broker stands in for a cluster with one partition that accepts every batch.
type broker struct{ batches atomic.Int64 }

func (b *broker) RoundTrip(_ context.Context, _ net.Addr, req kafka.Request) (kafka.Response, error) {
	switch req := req.(type) {
	case *metadata.Request:
		topic := metadata.ResponseTopic{Name: req.TopicNames[0], Partitions: make([]metadata.ResponsePartition, 1)}
		return &metadata.Response{Topics: []metadata.ResponseTopic{topic}}, nil
	case *produce.Request:
		time.Sleep(2 * time.Millisecond)
		b.batches.Add(1)
		topic := produce.ResponseTopic{Topic: req.Topics[0].Topic, Partitions: make([]produce.ResponsePartition, 1)}
		return &produce.Response{Topics: []produce.ResponseTopic{topic}}, nil
	}
	return nil, fmt.Errorf("unsupported request %T", req)
}

func newWriter(b *broker) *kafka.Writer {
	w := &kafka.Writer{
		Addr: kafka.TCP("127.0.0.1:9092"), Transport: b, Topic: "invoices", RequiredAcks: kafka.RequireAll,
	}
	if *fixed {
		w.BatchTimeout = 5 * time.Millisecond
	}
	return w
}

func publishInvoices(ctx context.Context, w *kafka.Writer, tenant string) error {
	var events []kafka.Message
	for i := range 35 {
		value := fmt.Appendf(nil, `{"tenant":%q,"invoice":%d,"cents":%d}`, tenant, i, 1900+250*i)
		events = append(events, kafka.Message{Key: []byte(tenant), Value: value})
	}
	return w.WriteMessages(ctx, events...)
}

func main() {
	flag.Parse()
	var b broker
	w := newWriter(&b)
	defer w.Close()
	for _, tenant := range []string{"bakery", "garage"} {
		if err := publishInvoices(context.Background(), w, tenant); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(b.batches.Load(), "batches published")
}
