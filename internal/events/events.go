// Package events publishes the order event log, and feeds it to projections.
package events

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/seckill/seckill/internal/backend"
	"github.com/seckill/seckill/internal/broker"
	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/sleep"
)

const (
	// While events keep coming a pass stays and sends them in small parts, as a second's
	// worth at once would delay shoppers' replies. It leaves just before a tick of the schedule.
	relayPace = 100 * time.Millisecond
	relayStay = 3800 * time.Millisecond
	relayRows = 200
	// relayEvents bounds what is unpacked at once.
	relayEvents = 4000
	// patience is how long one of several databases may keep the others' projections waiting.
	patience = 2 * time.Second
	// A rest counts against that patience.
	restPerStore, longestRest = 4 * time.Millisecond, patience / 2
)

// Relay publishes the database's waiting events. A row goes only after Kafka has
// its events, so each is published at least once.
func Relay(ctx context.Context, db *database.DB, b *broker.Broker) error {
	for start := time.Now(); time.Since(start) < relayStay; {
		rows, err := db.ReadUnpublished(ctx, relayRows)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := publish(ctx, db, b, rows); err != nil {
			return err
		}
		if len(rows) < relayRows {
			time.Sleep(relayPace)
		}
	}
	return nil
}

// publish marks each part as it goes, so a pass that runs out of time has still got on.
func publish(ctx context.Context, db *database.DB, b *broker.Broker, rows []database.Unpublished) error {
	var unsent []domain.EncodedEvent
	marked := 0
	for i, row := range rows {
		events, err := row.Events()
		if err != nil {
			slog.Error("events are skipped; `seckill events republish` sends them from the log", "error", err)
		}
		if unsent = append(unsent, events...); len(unsent) >= relayEvents || i == len(rows)-1 {
			if err := b.SendEvents(ctx, unsent); err != nil {
				return err
			}
			if err := db.MarkPublished(ctx, rows[marked:i+1]); err != nil {
				return err
			}
			unsent, marked = nil, i+1
		}
	}
	return nil
}

// Project feeds the event topic to apply, as a member of the group, until ctx ends.
// Events can come twice and out of order. After an error apply gets them again.
func Project(ctx context.Context, b *backend.Backend, group string, apply func(context.Context, *database.DB, []domain.PublicEvent) error) {
	ProjectSome(ctx, b, group, func(_ context.Context, all []broker.Record) ([]broker.Record, error) { return all, nil }, apply)
}

// ProjectSome is Project for the records that pick returns; the others are never decoded.
// pick must leave its argument as it is, for the retry after an error.
func ProjectSome(ctx context.Context, b *backend.Backend, group string,
	pick func(context.Context, []broker.Record) ([]broker.Record, error), apply func(context.Context, *database.DB, []domain.PublicEvent) error,
) {
	b.Consume(ctx, broker.Events, group, patience, func(ctx context.Context, records []broker.Record) error {
		gathered := time.Now().Add(rest(records))
		records, err := pick(ctx, records)
		if err == nil {
			err = backend.Dispatch(ctx, b, broker.Events, records, broker.DecodeEvent,
				func(e *domain.PublicEvent) domain.StoreID { return e.Data.Store }, apply)
		}
		if err == nil {
			sleep.For(ctx, time.Until(gathered))
		}
		return err
	})
}

// rest lets events gather. A batch costs a projection a row for each of its stores, however many events each has.
func rest(records []broker.Record) time.Duration {
	if broker.MoreWaits(records) {
		return 0
	}
	stores := map[string]bool{}
	for _, record := range records {
		if !stores[string(record.Key)] {
			stores[string(record.Key)] = true
		}
	}
	return min(time.Duration(len(stores))*restPerStore, longestRest)
}

// History reads an order's events, oldest first. A queued order has none yet.
func History(ctx context.Context, shards *database.Shards, id domain.OrderID) (page domain.Page[domain.PublicEvent], err error) {
	db, err := shards.OfOrder(id)
	if err != nil {
		return page, err
	}
	order, err := db.ReadOrder(ctx, id)
	if err != nil || order == nil {
		return page, cmp.Or[error](err, domain.ErrNoOrder)
	}
	page.Data, err = db.OrderHistory(ctx, id)
	return page, err
}

// Republished says how much of the log was sent again.
type Republished struct {
	Events int `json:"events"`
}

// Republish sends a store's events since a time from the log to the topic again, with the same ids.
func Republish(ctx context.Context, b *backend.Backend, by domain.Operator, store domain.StoreID, since time.Time) (sent Republished, err error) {
	db, err := b.Shards.OfExisting(ctx, store)
	if err != nil {
		return sent, err
	}
	action := domain.Action{By: by, Name: "events.republish", Target: string(store), Detail: "since " + since.Format(time.RFC3339)}
	if err := db.LogAction(ctx, action); err != nil {
		return sent, err
	}
	err = db.ScanEvents(ctx, store, since, func(page []domain.PublicEvent) (err error) {
		encoded := make([]domain.EncodedEvent, len(page))
		for i := range page {
			encoded[i].Store = []byte(store)
			if encoded[i].JSON, err = json.Marshal(&page[i]); err != nil {
				return err
			}
		}
		sent.Events += len(page)
		return b.Broker.SendEvents(ctx, encoded)
	})
	return sent, err
}
