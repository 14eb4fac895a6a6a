package broker

import (
	"context"
	"log/slog"
	"strconv"

	"github.com/segmentio/kafka-go"

	"github.com/seckill/seckill/internal/metrics"
)

// Unreadable is a record that its consumer could not decode.
type Unreadable struct {
	Record Record
	Err    error
}

// SendToDeadLetter keeps unreadable records for people to look at. If that fails they are
// only logged: no order depends on them, so they must not block their partition.
func (b *Broker) SendToDeadLetter(ctx context.Context, from Topic, unreadable []Unreadable) {
	if len(unreadable) == 0 {
		return
	}
	metrics.UnreadableMessages.Add(float64(len(unreadable)))
	messages := make([]kafka.Message, len(unreadable))
	for i, u := range unreadable {
		slog.Error("unreadable message", "topic", b.Name(from), "partition", u.Record.Partition, "offset", u.Record.Offset, "error", u.Err)
		messages[i] = kafka.Message{Topic: b.Name(DeadLetter), Value: u.Record.Value, Headers: []kafka.Header{
			{Key: "topic", Value: []byte(b.Name(from))},
			{Key: "partition", Value: []byte(strconv.Itoa(u.Record.Partition))},
			{Key: "offset", Value: []byte(strconv.FormatInt(u.Record.Offset, 10))},
			{Key: "error", Value: []byte(u.Err.Error())},
		}}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := write(ctx, b.writer, messages); err != nil {
		slog.Error("the dead-letter topic did not take them", "error", err)
	}
}
