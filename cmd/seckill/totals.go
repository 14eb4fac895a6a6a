package main

import (
	"context"
	"fmt"
	"io"

	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/finance"
	"github.com/seckill/seckill/internal/totals"
)

type totalsCommand struct {
	Show    totalsShowCommand    `cmd:"" help:"Show each sale's totals for a day or a range."`
	Rebuild totalsRebuildCommand `cmd:"" help:"Count a store's totals again from the event log."`
}

type totalsShowCommand struct {
	periodSettings
	outputSettings
}

func (c *totalsShowCommand) Run(ctx context.Context, out io.Writer) error {
	return c.withPeriod(func(shards *database.Shards, period finance.Period) error {
		page, err := totals.Read(ctx, shards, period.Store, period.From, period.To)
		if err != nil {
			return err
		}
		return show(out, c.outputSettings, page, func(t *table) {
			t.row("DAY", "SALE", "PLACED", "CANCELLED", "PAID", "REFUNDED", "PAID, MINOR UNITS", "REFUNDED, MINOR UNITS", "CURRENCY")
			for _, d := range page.Data {
				t.row(string(d.Day), string(d.Sale), fmt.Sprint(d.Placed), fmt.Sprint(d.Cancelled), fmt.Sprint(d.Paid), fmt.Sprint(d.Refunded),
					fmt.Sprint(d.PaidAmount), fmt.Sprint(d.RefundedAmount), d.Currency)
			}
		})
	})
}

type totalsRebuildCommand struct {
	actSettings
	storeSettings
}

func (c *totalsRebuildCommand) Run(ctx context.Context, out io.Writer) error {
	return c.act(func(shards *database.Shards, by domain.Operator) error {
		rebuilt, err := totals.Rebuild(ctx, shards, by, c.Store)
		if err != nil {
			return err
		}
		return show(out, c.outputSettings, rebuilt, func(t *table) { t.linef("Events counted: %d.", rebuilt.Events) })
	})
}
