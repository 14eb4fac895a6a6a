// Package broker is the Kafka side of seckill. Kafka carries work quickly and is trusted
// with nothing: whatever it loses or repeats, the outbox and the sweep set right.
package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"

	"github.com/seckill/seckill/internal/batch"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/tlsfiles"
	"github.com/seckill/seckill/internal/tracing"
)

// Topic is a topic's name after the namespace.
type Topic string

// The topics.
const (
	Orders     Topic = "orders"
	Delay      Topic = "delay"
	Events     Topic = "events"
	DeadLetter Topic = "dead-letter"
	Postponed  Topic = "postponed"
)

// Config says where the brokers are and how to make topics.
type Config struct {
	Brokers    []string
	Namespace  string
	Partitions int
	// Replicas of zero means three, or as many as there are brokers.
	Replicas int
	Tracer   *tracing.Tracer
	// TLS and Login are nil for brokers that want neither.
	TLS   *tls.Config
	Login sasl.Mechanism
}

// Broker is a Kafka cluster.
type Broker struct {
	config              Config
	transport           *kafka.Transport
	client              *kafka.Client
	writer, eventWriter *kafka.Writer
	orders              *batch.Queue[[]*domain.Order, struct{}]
	alarms              *batch.Queue[Alarm, struct{}]
}

const (
	dialTimeout    = 2 * time.Second
	requestTimeout = 5 * time.Second
	// The client notices a new leader only when it refreshes its metadata.
	metadataTTL = 2 * time.Second
)

// Open prepares the cluster. It does not connect.
func Open(config Config) *Broker {
	b := &Broker{config: config}
	b.transport = &kafka.Transport{
		ClientID: "seckill", DialTimeout: dialTimeout, MetadataTTL: metadataTTL, TLS: config.TLS, SASL: config.Login,
		MetadataTopics: []string{b.Name(Orders), b.Name(Delay), b.Name(Events), b.Name(DeadLetter), b.Name(Postponed)},
	}
	b.client = &kafka.Client{Addr: kafka.TCP(config.Brokers...), Transport: b.transport, Timeout: requestTimeout}
	b.openProducer()
	return b
}

// Close sends what is still queued, and disconnects.
func (b *Broker) Close() error {
	b.orders.Drain()
	b.alarms.Drain()
	defer b.transport.CloseIdleConnections()
	return errors.Join(b.writer.Close(), b.eventWriter.Close())
}

// Name is the topic's full name.
func (b *Broker) Name(topic Topic) string { return b.config.Namespace + "." + string(topic) }

// ErrNoTopic comes from a cluster that answers.
var ErrNoTopic = errors.New("is missing: run `seckill migrate`")

// Ready reports whether a broker answers and the topics exist.
func (b *Broker) Ready(ctx context.Context) error {
	if _, err := b.client.ApiVersions(ctx, &kafka.ApiVersionsRequest{}); err != nil {
		return tlsfiles.ExplainHangUp(err)
	}
	cluster, err := b.metadata(ctx)
	if err != nil {
		return err
	}
	if missing := missingTopics(cluster); len(missing) > 0 {
		return fmt.Errorf("topic %s %w", missing[0], ErrNoTopic)
	}
	return nil
}
