package saletest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/internal/broker"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/saletest"
)

func TestReplayingTheOrderTopicChangesNothing(t *testing.T) {
	t.Parallel()
	const orders = 200
	s := saletest.Start(t)
	sale, marker := s.OpenSale(orders, 1), s.PutSale("shop", "marker", saletest.Spec(saletest.Item(saletest.SKU, 2, 0)))
	saletest.Rush(orders, func(i int) saletest.Reply { return sale.Buy(shopper(i), "key") })
	s.AwaitPlaced()
	s.Record(saletest.Payment(sale.Place(shopper(0), "key"), "pay_1"))
	sale.Cancel(sale.Place(shopper(1), "key"))
	tap := s.Tap(broker.Orders)
	s.Eventually("the topic is read from offset zero", func() bool {
		named := 0
		for _, message := range tap() {
			run, err := broker.DecodeOrders(message)
			require.NoError(t, err)
			named += run.Length()
		}
		return named >= orders
	})
	fingerprint := func() int {
		return s.Count(`
			SELECT SUM(CRC32(CONCAT_WS(' ', id, order_number, status, version, placed_at, pay_by)))
				+ (SELECT COUNT(*) FROM order_events WHERE order_id LIKE ?) + (SELECT COUNT(*) FROM outbox_failures)
			FROM orders WHERE sale_id = 'drop'`, "ord_"+string(sale.Ref.Key())+"%")
	}
	before, messages := fingerprint(), tap()

	for round := range 2 {
		s.Produce(broker.Orders, "shop", messages...)
		// One store has one partition, so the copies are consumed once this is placed.
		next := marker.Place(shopper(round), "key")

		require.Equal(t, before, fingerprint())
		require.Equal(t, s.Count(`SELECT COUNT(*) FROM orders WHERE business_day = ?`, next.BusinessDay), int(next.Number))
	}
	s.RequirePromisesHold()
}

func TestMessageThatMatchesNoReservationMakesNoOrder(t *testing.T) {
	t.Parallel()
	s := saletest.New(t)
	whole := s.Config
	s.Config.Kafka.Brokers = []string{"127.0.0.1:1"}
	s.StartGateway()
	s.Config = whole
	sale := s.OpenSale(1, 1)
	order := sale.Accept("buyer", "key")
	stray := broker.OrderMessage{Version: 1, Store: "shop", Run: sale.Ref.Key().NewOrderID(2).Run()}
	future := broker.OrderMessage{Version: 99, Store: "shop", Run: order.ID.Run()}
	s.Produce(broker.Orders, "shop", []byte(s.JSON(stray)), []byte(s.JSON(future)))
	s.StartWorker()

	s.Eventually("the one of an unknown version has failed", func() bool { return showOutbox(s, order.ID).Attempts > 0 })

	require.Zero(t, s.Count(`SELECT COUNT(*) FROM orders`))
	s.StartReconciler(quickResends)
	s.Eventually("the outbox is empty", func() bool { return s.Count(`SELECT COUNT(*) FROM outbox`) == 0 })
	require.Equal(t, saletest.Price, s.Count(`SELECT SUM(total) FROM orders`))
	s.RequirePromisesHold()
}

func TestAuditFindsAQueuedOrderThatNoOutboxRowCovers(t *testing.T) {
	t.Parallel()
	s := saletest.New(t)
	s.StartGateway()
	sale := s.OpenSale(50, 1)
	saletest.Rush(49, func(i int) saletest.Reply { return sale.Buy(shopper(i), "key") })
	lost := sale.Accept("last", "key")
	s.RequirePromisesHold()

	s.Exec(`DELETE FROM outbox WHERE last_id = ?`, lost.ID)

	require.Equal(t, []string{string(lost.ID) + ": no outbox row"}, s.Audit().Findings[0].Rows)
}

func TestNumbersStartAtOneEachDayInTheStoresZone(t *testing.T) {
	t.Parallel()
	s := saletest.Start(t)
	s.StartWorker()
	// These two are never on the same day.
	for store, zone := range map[domain.StoreID]string{"east": "Pacific/Kiritimati", "west": "Pacific/Pago_Pago"} {
		s.PutStore(store, "USD", zone)
		s.Exec(`UPDATE stores SET last_day = '2020-01-01', last_number = 77 WHERE id = ?`, store)
		sale := s.PutSale(store, "drop", saletest.Spec(saletest.Item(saletest.SKU, 1, 1)))

		order := sale.Place("buyer", "key")

		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		require.Equal(t, int64(1), order.Number)
		require.Equal(t, order.PayBy.Add(-domain.DefaultPayWindow).In(location).Format(time.DateOnly), string(order.BusinessDay))
	}
}

func TestNumbersPassSixteenAndThirtyTwoBits(t *testing.T) {
	t.Parallel()
	s := saletest.Start(t)
	sale := s.OpenSale(10, 1)
	for i, last := range []int64{32_767, 65_535, 1<<31 - 1, 1<<32 - 1} {
		// A day in the future also shows that a clock stepping back reopens no day.
		s.Exec(`UPDATE stores SET last_day = '9000-01-01', last_number = ?`, last)

		order := sale.Place(shopper(i), "key")

		require.Equal(t, last+1, order.Number)
		require.Equal(t, domain.Day("9000-01-01"), order.BusinessDay)
	}
}

// Long and short runs are stored by different statements.
func TestRunsOfAnyLengthAreStoredAsTheirEventsSay(t *testing.T) {
	t.Parallel()
	s := saletest.New(t)
	s.StartGateway()
	var runs []domain.Run
	for id, length := range map[domain.SaleID]int{"one": 1, "short": 31, "long": 32, "longer": 100} {
		sale := s.PutSale("shop", id, saletest.Spec(saletest.Item(saletest.SKU, 100, 1)))
		saletest.Rush(length, func(i int) saletest.Reply { return sale.Buy(shopper(i), "key") })
		runs = append(runs, domain.Run{First: sale.Ref.Key().After(0), Last: sale.Ref.Key().End()})
	}
	db := s.Backend.Shards.All()[0]
	reserved, err := db.ReadReserved(t.Context(), runs)
	require.NoError(t, err)

	placed, err := db.Place(t.Context(), reserved)

	require.NoError(t, err)
	require.Len(t, placed, 164)
	for _, order := range placed {
		history, err := db.OrderHistory(t.Context(), order.ID)
		require.NoError(t, err)
		require.Len(t, history, 1)
		require.Equal(t, domain.Event{Order: order, Sequence: 1, Type: domain.OrderPlaced}.Public(history[0].Timestamp), history[0])
	}
	s.RequirePromisesHold()
}

func TestAuditNamesPlantedFaults(t *testing.T) {
	t.Parallel()
	for check, plant := range map[string]string{
		"oversold":           `UPDATE items SET stock = 2, taken = 2`,
		"stock_miscounted":   `UPDATE items SET taken = 2`,
		"limit_passed":       `UPDATE reservations SET idempotency_key = id, shopper_id = 'one'`,
		"order_lost":         `DELETE FROM orders WHERE order_number = 3`,
		"reservation_lost":   `DELETE FROM reservations ORDER BY id DESC LIMIT 1`,
		"order_unaccepted":   `UPDATE orders SET total = 1 WHERE order_number = 2`,
		"order_overdue":      `UPDATE orders SET pay_by = '2020-01-01' WHERE order_number = 2`,
		"numbering":          `UPDATE orders SET order_number = 4 WHERE order_number = 3; UPDATE stores SET last_number = 4`,
		"money_dropped":      `UPDATE orders SET status = 'unpaid'`,
		"paid_without_money": `DELETE FROM ledger`,
		"events":             `UPDATE order_events SET type = 'cancelled' WHERE type = 'paid'`,
	} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()
			s := saletest.New(t)
			s.StartGateway()
			s.StartWorker()
			sale := s.OpenSale(3, 1)
			s.Record(saletest.Payment(sale.Place(shopper(0), "key"), "pay_1"))
			sale.Place(shopper(1), "key")
			sale.Place(shopper(2), "key")
			s.RequirePromisesHold()

			s.Exec(plant)

			report := s.Audit()
			rows := map[string][]string{}
			for _, finding := range report.Findings {
				rows[finding.Check] = finding.Rows
			}
			require.False(t, report.Holds)
			require.NotEmpty(t, rows[check], "%v", rows)
		})
	}
}
