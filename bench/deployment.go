package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/seckill/seckill/bench/internal/proc"
	"github.com/seckill/seckill/internal/rehearse"
)

const (
	hotStore = "shop"
	// plenty is more stock than any trial sells.
	plenty = 10_000_000
	// noExpiry outlasts the run, so that no trial's orders expire into another.
	noExpiry = 24 * time.Hour

	warmUpOrders = 1000
)

// deployment is the product on one database, under a new namespace. Its
// settings are the defaults, but for addresses and secrets.
type deployment struct {
	lab   *lab
	db    database
	env   []string
	roles []*role
	// role is the first to be started, which serves the shoppers.
	*role
	// seen is how many of the lab's shoppers it may have met.
	seen int
}

// role is one process of the product.
type role struct {
	*proc.Process
	*rehearse.Client
	addr, adminURL string
}

// deploy starts a process for each command, and sells until every hop is warm.
func (l *lab) deploy(ctx context.Context, b broker, db database, commands ...string) (*deployment, error) {
	inherited := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "SECKILL_") })
	d := &deployment{lab: l, db: db, env: append(inherited,
		"SECKILL_MYSQL_DSN="+db.dsn, "SECKILL_REDIS_URL="+l.redis.URL(), "SECKILL_KAFKA_BROKERS="+b.addr,
		"SECKILL_NAMESPACE="+l.newName("bench"),
		"SECKILL_ADMIN_TOKEN="+l.secrets.AdminToken, "SECKILL_SHOPPER_SECRET="+l.secrets.ShopperSecret,
		"SECKILL_PAYMENT_SECRET="+l.secrets.PaymentSecret,
	)}
	err := d.run(ctx, "migrate")
	if err == nil {
		err = d.start(ctx, commands...)
	}
	if err == nil {
		d.role = d.roles[0]
		err = d.warmUp(ctx)
	}
	if err != nil {
		d.stop()
		return nil, err
	}
	return d, nil
}

func (d *deployment) command(ctx context.Context, name string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, d.lab.binary, name)
	cmd.Env = slices.Concat(d.env, env)
	return cmd
}

// run runs a command of the product to its end.
func (d *deployment) run(ctx context.Context, name string) error {
	if output, err := d.command(ctx, name).CombinedOutput(); err != nil {
		return fmt.Errorf("seckill %s: %w\n%s", name, err, output)
	}
	return nil
}

func (d *deployment) start(ctx context.Context, commands ...string) error {
	for _, name := range commands {
		addr, err := proc.FreeAddr(ctx)
		adminAddr, adminErr := proc.FreeAddr(ctx)
		if err := errors.Join(err, adminErr); err != nil {
			return err
		}
		target := d.lab.secrets
		target.PublicURL, target.AdminURL = "http://"+addr, "http://"+adminAddr
		r := &role{addr: addr, adminURL: target.AdminURL}
		if r.Client, err = rehearse.NewClient(target); err != nil {
			return err
		}
		r.Transport = newLightTransport()
		cmd := d.command(context.WithoutCancel(ctx), name, "SECKILL_LISTEN="+addr, "SECKILL_ADMIN_LISTEN="+adminAddr)
		if r.Process, err = proc.Start(cmd, d.lab.dir); err != nil {
			return err
		}
		d.roles = append(d.roles, r)
		ready := func(ctx context.Context) error { return d.admin(ctx, r, http.MethodGet, "/readyz", "", io.Discard) }
		if err := r.Await(ctx, ready); err != nil {
			return err
		}
	}
	return nil
}

func (d *deployment) stop() {
	for _, r := range d.roles {
		r.Close()
		r.Stop()
	}
}

// admin calls a role's admin listener and copies the reply to w.
func (d *deployment) admin(ctx context.Context, r *role, method, path, body string, w io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, r.adminURL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+d.lab.secrets.AdminToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	_, err = io.Copy(w, response.Body)
	return err
}

// openSale opens a new sale in the hot store.
func (d *deployment) openSale(ctx context.Context, stock int, payWindow time.Duration) (rehearse.Sale, error) {
	sale := rehearse.Sale{Store: hotStore, ID: d.lab.newName("sale"), Stock: stock, PayWindow: payWindow}
	return sale, d.open(ctx, sale)
}

// placed counts the orders in all stores.
func (d *deployment) placed(ctx context.Context) (placed int, err error) {
	err = d.db.QueryRowContext(ctx, rehearse.PlacedQuery, "").Scan(&placed)
	return placed, err
}

// taken counts the units that all sales have given out and not had back.
func (d *deployment) taken(ctx context.Context) (units int, err error) {
	err = d.db.QueryRowContext(ctx, `SELECT SUM(taken) FROM items`).Scan(&units)
	return units, err
}

// awaitStragglers waits until every unit taken is in an order.
// It is for after wrk, whose last requests are cut off and may be slow to land.
func (d *deployment) awaitStragglers(ctx context.Context) error {
	if _, _, err := drain(ctx, d.taken, 0, drainLinger); err != nil {
		return err
	}
	taken, err := d.taken(ctx)
	if err != nil {
		return err
	}
	_, _, err = drain(ctx, d.placed, taken, 0)
	return err
}

// rush sends an open-loop crowd, and waits until all that it bought is placed.
func (d *deployment) rush(ctx context.Context, sale rehearse.Sale, pace rehearse.Pace) (rehearse.Outcomes, error) {
	before, err := d.placed(ctx)
	if err != nil {
		return rehearse.Outcomes{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	rush := rehearse.NewRush(d.Client, sale, rehearse.Crowd{Pace: pace})
	rush.Arrive(ctx)
	got := rush.Finish(ctx)
	if got.Accepted+got.Refusals["sold_out"] != pace.Shoppers {
		return got, fmt.Errorf("of %d shoppers, %d were accepted, %v refused and %d unanswered: %s",
			pace.Shoppers, got.Accepted, got.Refusals, got.Unanswered, got.LastError)
	}
	placed, _, err := drain(ctx, d.placed, before+got.Accepted, 0)
	if err == nil && placed != before+got.Accepted {
		err = fmt.Errorf("%d purchases were accepted, but %d orders placed", got.Accepted, placed-before)
	}
	return got, err
}

// sellOut opens a sale and buys all of it.
func (d *deployment) sellOut(ctx context.Context, stock int) (rehearse.Sale, error) {
	sale, err := d.openSale(ctx, stock, noExpiry)
	if err != nil {
		return sale, err
	}
	got, err := d.rush(ctx, sale, rehearse.Pace{Shoppers: stock, Connections: connections})
	if err == nil && got.Accepted != stock {
		err = fmt.Errorf("%d shoppers bought only %d of as many units", stock, got.Accepted)
	}
	return sale, err
}

func (d *deployment) warmUp(ctx context.Context) error {
	defer d.Close()
	if _, err := d.sellOut(ctx, warmUpOrders); err != nil {
		return fmt.Errorf("warm up: %w\n%s", err, d.LogTail())
	}
	return nil
}
