package broker

import (
	"bytes"
	"context"

	"github.com/segmentio/kafka-go"
)

// Postpone returns nil once the postponed topic has the records, for the group to try again.
func (b *Broker) Postpone(ctx context.Context, group string, records []Record) error {
	if len(records) == 0 {
		return nil
	}
	messages := make([]kafka.Message, len(records))
	for i, record := range records {
		messages[i] = kafka.Message{Topic: b.Name(Postponed), Key: append([]byte(group+" "), record.Key...), Value: record.Value}
	}
	return write(ctx, b.writer, messages)
}

// ConsumePostponed is Consume for the records that the group postponed, with their keys as they were.
func (b *Broker) ConsumePostponed(ctx context.Context, group string, handle Handler) {
	prefix := []byte(group + " ")
	b.Consume(ctx, Postponed, group+"."+string(Postponed), func(ctx context.Context, records []Record) error {
		var own []Record
		for _, record := range records {
			if key, found := bytes.CutPrefix(record.Key, prefix); found {
				record.Key = key
				own = append(own, record)
			}
		}
		return handle(ctx, own)
	})
}
