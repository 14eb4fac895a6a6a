package broker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/segmentio/kafka-go"
	"golang.org/x/time/rate"

	"github.com/seckill/seckill/internal/batch"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/failpoint"
)

const (
	// The queues above the writer form the batches, so it has nothing to wait for.
	writerBatchTimeout = 100 * time.Microsecond
	// A writer allocates this many messages for each partition and batch. Each batch
	// of events wakes every projection for a transaction, so those are larger.
	writerBatchSize, eventBatchSize = 128, 1000
	// In a rush, larger batches here make larger transactions for the worker. A lone order leaves at once.
	orderPace = 50 * time.Millisecond
	// Alarms are a second or more ahead, so they can afford to travel together.
	alarmPace = 400 * time.Millisecond
)

// PaceFor stretches a pace after a batch over many sales. Such a load costs a request for every
// partition and a transaction for each of those, so it gains most from fewer batches.
func PaceFor(batch []domain.Run, usual time.Duration) time.Duration {
	const manyRuns, widePace = 100, 100 * time.Millisecond
	if len(batch) >= manyRuns {
		return widePace
	}
	return usual
}

func (b *Broker) newWriter(batchSize int) *kafka.Writer {
	return &kafka.Writer{
		Addr: b.client.Addr, Transport: b.transport, Balancer: kafka.Murmur2Balancer{}, RequiredAcks: kafka.RequireAll,
		BatchTimeout: writerBatchTimeout, BatchSize: batchSize, MaxAttempts: 2, WriteTimeout: dialTimeout,
	}
}

func (b *Broker) openProducer() {
	b.writer, b.eventWriter = b.newWriter(writerBatchSize), b.newWriter(eventBatchSize)
	b.orders = batch.New(batch.Limits{Name: "order_send", Pace: orderPace}, func(ctx context.Context, groups [][]*domain.Order, _ []struct{}) error {
		orders := slices.Concat(groups...)
		b.orders.SetPace(PaceFor(domain.RunsOf(orders), orderPace))
		if err := b.SendOrders(ctx, orders); err != nil {
			return warn("order messages are left to the outbox", err)
		}
		failpoint.Pass(failpoint.AfterProduce)
		return nil
	})
	b.alarms = batch.New(batch.Limits{Name: "alarm_send", Pace: alarmPace}, func(ctx context.Context, alarms []Alarm, _ []struct{}) error {
		return warn("alarms are left to the sweep", send(ctx, b, Delay, alarms, func(a Alarm) domain.StoreID { return a.Store }))
	})
}

var warnings = rate.Sometimes{Interval: time.Second}

func warn(message string, err error) error {
	if err != nil {
		warnings.Do(func() { slog.Warn(message, "error", err) })
	}
	return err
}

// EmitOrders sends the orders' messages soon, at best effort.
func (b *Broker) EmitOrders(orders []*domain.Order) {
	if len(orders) > 0 {
		b.orders.Offer(orders, len(orders))
	}
}

// EmitAlarms sends an alarm for each deadline soon, at best effort. An alarm wakes
// the canceller for a whole database, so one store stands for all that share a deadline.
func (b *Broker) EmitAlarms(deadlines map[time.Time]domain.StoreID) {
	for due, store := range deadlines {
		b.alarms.Offer(Alarm{Version: version, Store: store, Due: due}, 1)
	}
}

// SendOrders returns nil once Kafka has all of the orders' messages. After an error it may have any of them.
func (b *Broker) SendOrders(ctx context.Context, orders []*domain.Order) error {
	sending, traces := b.config.Tracer.Send(b.Name(Orders), orders)
	err := send(ctx, b, Orders, orderMessages(orders, traces), func(m OrderMessage) domain.StoreID { return m.Store })
	sending.End(err)
	return err
}

// SendEvents returns nil once Kafka has all of the events. After an error it may have any of them.
func (b *Broker) SendEvents(ctx context.Context, events []domain.EncodedEvent) error {
	name := b.Name(Events)
	messages := make([]kafka.Message, len(events))
	for i, event := range events {
		messages[i] = kafka.Message{Topic: name, Key: event.Store, Value: event.JSON}
	}
	return write(ctx, b.eventWriter, messages)
}

func send[T any](ctx context.Context, b *Broker, topic Topic, values []T, storeOf func(T) domain.StoreID) error {
	name := b.Name(topic)
	messages := make([]kafka.Message, len(values))
	for i, value := range values {
		encoded, err := json.Marshal(&values[i])
		if err != nil {
			return err
		}
		messages[i] = kafka.Message{Topic: name, Key: []byte(storeOf(value)), Value: encoded}
	}
	return write(ctx, b.writer, messages)
}

func write(ctx context.Context, writer *kafka.Writer, messages []kafka.Message) error {
	err := writer.WriteMessages(ctx, messages...)
	if each, ok := errors.AsType[kafka.WriteErrors](err); ok {
		// It repeats its cause once a message, and does not unwrap.
		return each[slices.IndexFunc(each, func(err error) bool { return err != nil })]
	}
	return err
}

// MessageCanCause reports whether one message, and not an outage, can be behind a failed send.
func MessageCanCause(err error) bool {
	_, tooLarge := errors.AsType[kafka.MessageTooLargeError](err)
	_, unencodable := errors.AsType[*json.SemanticError](err)
	return tooLarge || unencodable || errors.Is(err, kafka.MessageSizeTooLarge) || errors.Is(err, kafka.InvalidRecord)
}
