package database

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"

	"github.com/seckill/seckill/internal/domain"
)

// packEvents makes one value of a transaction's messages: a line of store, space and JSON for
// each. They are nearly alike, so compressing them leaves MySQL little to write and log.
func packEvents(events []domain.Event, at time.Time) []byte {
	p := packers.Get().(*packer) //nolint:forcetypeassert // The pool holds nothing else.
	defer packers.Put(p)
	p.lines.Reset()
	var public domain.PublicEvent
	for _, event := range events {
		p.lines.WriteString(string(event.Order.Store))
		p.lines.WriteByte(' ')
		public = event.Public(at)
		// Only invalid UTF-8 could fail, and all text is checked on the way in.
		_ = json.MarshalWrite(&p.lines, &public)
		p.lines.WriteByte('\n')
	}
	p.packed = s2.Encode(p.packed[:cap(p.packed)], p.lines.Bytes())
	return bytes.Clone(p.packed)
}

// packer's buffers are kept, as they would be a tenth of all that an order allocates.
type packer struct {
	lines  bytes.Buffer
	packed []byte
}

var packers = sync.Pool{New: func() any { return new(packer) }}

// Unpublished is one transaction's events, not yet known to be in Kafka.
type Unpublished struct {
	ID     int64
	packed []byte
}

// Events unpacks them.
func (u Unpublished) Events() ([]domain.EncodedEvent, error) {
	lines, err := s2.Decode(nil, u.packed)
	if err != nil {
		return nil, fmt.Errorf("%w: event_outbox %d: %w", errBadRow, u.ID, err)
	}
	var events []domain.EncodedEvent
	for line := range bytes.Lines(lines) {
		store, message, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" "))
		events = append(events, domain.EncodedEvent{Store: store, JSON: message})
	}
	return events, nil
}

// ReadUnpublished reads the oldest waiting rows.
func (db *DB) ReadUnpublished(ctx context.Context, limit int) ([]Unpublished, error) {
	return collect(ctx, db.pool, func(u *Unpublished) []any { return []any{&u.ID, &u.packed} },
		`SELECT id, messages FROM event_outbox ORDER BY id LIMIT ?`, limit)
}

// MarkPublished deletes rows whose events Kafka has.
func (db *DB) MarkPublished(ctx context.Context, rows []Unpublished) error {
	_, err := db.write(ctx, noStore, `DELETE event_outbox FROM event_outbox FORCE INDEX (PRIMARY) WHERE id IN (?)`,
		repeat(rows, "?", ",", func(args []any, u Unpublished) []any { return append(args, u.ID) }))
	return err
}
