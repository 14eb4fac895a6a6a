package main

import (
	"context"
	"errors"
	"io"

	"github.com/seckill/seckill/internal/audit"
	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
)

type auditCommand struct {
	mysqlSettings
	outputSettings
	Store domain.StoreID `help:"Check this store only."`
}

func (c *auditCommand) Run(ctx context.Context, out io.Writer) error {
	return c.withShards(func(shards *database.Shards) error {
		report, err := audit.Run(ctx, shards, c.Store)
		if err != nil {
			return err
		}
		if err := show(out, c.outputSettings, report, func(t *table) { printReport(t, report) }); err != nil || report.Holds {
			return err
		}
		return verdict{errors.New("a promise is broken")}
	})
}

func printReport(t *table, report audit.Report) {
	for _, finding := range report.Findings {
		t.linef("%s (%d in %s): %s", finding.Check, finding.Count, finding.Database, finding.Meaning)
		for _, row := range finding.Rows {
			t.row("", row)
		}
		if more := finding.Count - len(finding.Rows); more > 0 {
			t.linef("  and %d more", more)
		}
	}
	totals := report.Totals
	t.linef("Reservations: %d. Orders: %d. Payments: %d. Queued: %d, of which dead: %d.",
		totals.Reservations, totals.Orders, totals.Payments, totals.Queued, totals.Dead)
	if report.Holds {
		t.row("Every promise holds.")
	}
}
