package database

import (
	"time"

	"github.com/seckill/seckill/internal/domain"
)

// appendEvents writes events to the log, and queues their messages for the relay.
func (s *script) appendEvents(events []domain.Event, now time.Time) {
	s.logEvents(events, now)
	s.queueEvents(events, now)
}

func (s *script) logEvents(events []domain.Event, now time.Time) {
	s.add(`INSERT INTO order_events (order_id, sequence, type, occurred_at, payment_id) VALUES ?`,
		repeat(events, "(?,?,?,"+literal(now)+",?)", ",", func(args []any, e domain.Event) []any {
			return append(args, string(e.Order.ID), int64(e.Sequence), string(e.Type), e.Payment)
		}))
}

func (s *script) queueEvents(events []domain.Event, now time.Time) {
	s.add(`INSERT INTO event_outbox (messages) VALUES (?)`, packEvents(events, now))
}

// changeOrders stores changes of placed orders. The caller holds their sales' locks and read the
// orders under them. The events' key is the second guard: two changes decided on the same version
// of an order cannot both commit, so pay and cancel have one winner and stock returns once.
func (s *script) changeOrders(events []domain.Event, now time.Time) {
	if len(events) == 0 {
		return
	}
	s.appendEvents(events, now)
	s.noteChanges(events, now)
	changed := map[domain.EventType][]domain.OrderID{}
	sold := units{}
	for _, event := range events {
		changed[event.Type] = append(changed[event.Type], event.Order.ID)
		if event.Type == domain.OrderPaid {
			sold.add(event.Order.ID.Sale(), event.Order.Lines, take)
		}
	}
	s.countUnits("sold", sold)
	// In the order in which one order can go through them.
	for _, change := range []domain.EventType{domain.OrderCancelled, domain.OrderExpired, domain.OrderPaid, domain.OrderRefunded} {
		if ids := changed[change]; len(ids) > 0 {
			s.add(`
				UPDATE orders FORCE INDEX (PRIMARY)
				SET status = ?, expired = ?, paid_at = IF(?, ?, paid_at), version = version + 1
				WHERE id IN (?)`,
				change.Status(), change == domain.OrderExpired, change == domain.OrderPaid, now, list(ids))
		}
	}
}
