package fault

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/seckill/seckill/e2e/cluster"
	"github.com/seckill/seckill/internal/localserver"
	"github.com/seckill/seckill/internal/sleep"
)

func kafkaFaults() []Fault {
	toKafka := func(s Scene) *cluster.Link { return s.KafkaLink }
	return []Fault{
		{"kafka-killed", kafkaServer, killKafka},
		{"kafka-cut", kafkaServer, cut(toKafka)},
		{"kafka-stalled", kafkaServer, stall(toKafka)},
		{"order-topic-deleted", kafkaServer, deleteTopic((*cluster.Cluster).OrderTopic)},
		{"delay-topic-deleted", kafkaServer, deleteTopic((*cluster.Cluster).DelayTopic)},
		{"messages-repeated", kafkaServer, resend(func(message []byte) []byte { return message })},
		{"messages-unreadable", kafkaServer, resend(Truncate)},
		{"messages-of-unknown-version", kafkaServer, resend(FromTheFuture)},
	}
}

// Truncate makes a message unreadable.
func Truncate(message []byte) []byte { return message[:len(message)/2] }

// FromTheFuture gives a message a version that no role knows.
func FromTheFuture(message []byte) []byte {
	return bytes.Replace(message, []byte(`"v":1`), []byte(`"v":99`), 1)
}

// killKafka does not hold: the broker's start is outage enough.
func killKafka(ctx context.Context, s Scene) (bool, error) {
	s.Kafka.Kill()
	return true, ReviveKafka(ctx, s.Kafka, s.OrderTopic())
}

// coordinatorTimeout is ample for loading the offsets of a whole soak.
const coordinatorTimeout = 20 * time.Second

// ReviveKafka starts a killed broker, and repairs it as the runbook says if its group coordinator has failed.
// Such a broker begins to load the offsets, loses their partition and gets it back. If the first load
// outlasts that, Kafka takes its end for the end of the second, and can fail the coordinator for good.
func ReviveKafka(ctx context.Context, kafka *localserver.Kafka, topic string) error {
	if err := kafka.Restart(ctx); err != nil {
		return err
	}
	if err := awaitCoordinator(ctx, kafka.DirectAddr(), topic); !errors.Is(err, kerr.NotCoordinator) {
		return nil // Any other trouble is left to show in the run.
	}
	return kafka.Restart(ctx)
}

// awaitCoordinator commits an offset, since a coordinator that is about to fail still answers reads.
func awaitCoordinator(ctx context.Context, addr, topic string) error {
	client, err := kadm.NewOptClient(kgo.SeedBrokers(addr), kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, 0, -1)
	return cluster.Await(ctx, coordinatorTimeout, "the group coordinator", func() (bool, error) {
		err := client.CommitAllOffsets(ctx, "probe", offsets)
		return err == nil, err
	})
}

// deleteTopic leaves it to a reconciler to make the topic again.
func deleteTopic(topic func(*cluster.Cluster) string) func(context.Context, Scene) (bool, error) {
	return func(ctx context.Context, s Scene) (bool, error) {
		err := s.Broker.Delete(ctx, topic(s.Cluster))
		s.hold(ctx)
		return true, err
	}
}

// resend appends changed copies of recent messages to both topics.
func resend(change func([]byte) []byte) func(context.Context, Scene) (bool, error) {
	return func(ctx context.Context, s Scene) (bool, error) {
		var records []*kgo.Record
		err := cluster.Await(ctx, tripTimeout, "an order message", func() (bool, error) {
			orders, ordersErr := s.Broker.Tail(ctx, s.OrderTopic(), 100)
			alarms, alarmsErr := s.Broker.Tail(ctx, s.DelayTopic(), 100)
			records = slices.Concat(orders, alarms)
			return len(orders) > 0, errors.Join(ordersErr, alarmsErr)
		})
		if err != nil {
			return false, err
		}
		// Repeats come out of order, and after their orders have moved on.
		sleep.For(ctx, min(s.Hold, 2*time.Second))
		s.Rng.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		for _, r := range records {
			r.Value = change(r.Value)
		}
		return true, s.Broker.Produce(ctx, records...)
	}
}
