package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	delaycanceller "github.com/seckill/seckill/delay-canceller"
	"github.com/seckill/seckill/gateway"
	"github.com/seckill/seckill/internal/backend"
	"github.com/seckill/seckill/internal/service"
	orderworker "github.com/seckill/seckill/order-worker"
	"github.com/seckill/seckill/reconciler"
)

// role is one of the three that serve no API. It works until its context ends.
type role func(context.Context, *backend.Backend)

type gatewayCommand struct {
	serverSettings
	secretSettings
	originSettings
	listenSettings
	guardSettings
}

func (c *gatewayCommand) Run(ctx context.Context) error { return c.runWith(ctx) }

func (c *gatewayCommand) runWith(ctx context.Context, others ...role) error {
	keys, err := c.keys()
	limits, limitsErr := c.limits()
	if err := errors.Join(err, limitsErr); err != nil {
		return err
	}
	return c.withBackend(func(b *backend.Backend) error {
		public, publicErr := listen(ctx, c.Listen)
		admin, adminErr := listen(ctx, c.AdminListen)
		if err := errors.Join(publicErr, adminErr); err != nil {
			return err
		}
		return runGateway(ctx, b, keys, limits, gateway.Listeners{Public: public, Admin: admin, Origins: c.AllowedOrigins}, others)
	})
}

func runGateway(ctx context.Context, b *backend.Backend, keys gateway.Keys, limits gateway.Limits, listeners gateway.Listeners, others []role) error {
	go tuneCollector(ctx)
	return runTogether(ctx, b, others, func(ctx context.Context) error { return gateway.Run(ctx, b, keys, limits, listeners) })
}

type serveCommand struct {
	gatewayCommand
	reconcilerSettings
}

func (c *serveCommand) Run(ctx context.Context) error {
	others, err := c.backgroundRoles()
	if err != nil {
		return err
	}
	return c.runWith(ctx, others...)
}

func (s reconcilerSettings) backgroundRoles() ([]role, error) {
	reconcile, err := s.role()
	return []role{orderworker.Run, delaycanceller.Run, reconcile}, err
}

func (s reconcilerSettings) role() (role, error) {
	policy, err := s.policy()
	return func(ctx context.Context, b *backend.Backend) { reconciler.Run(ctx, b, policy) }, err
}

type roleSettings struct {
	serverSettings
	adminListenSettings
}

// Health checks have no body to send.
const healthBodyTimeout = 5 * time.Second

func (s roleSettings) run(ctx context.Context, r role, needs service.Needs) error {
	return s.withBackend(func(b *backend.Backend) error {
		listener, err := listen(ctx, s.AdminListen)
		if err != nil {
			return err
		}
		return runTogether(ctx, b, []role{r}, func(ctx context.Context) error {
			return service.Serve(ctx, listener, service.Health(b, needs), healthBodyTimeout)
		})
	})
}

type orderWorkerCommand struct {
	Settings roleSettings `embed:"" set:"admin_listen=127.0.0.1:8082"`
}

func (c *orderWorkerCommand) Run(ctx context.Context) error {
	return c.Settings.run(ctx, orderworker.Run, service.NeedsMySQLAndKafka)
}

type reconcilerCommand struct {
	Settings roleSettings `embed:"" set:"admin_listen=127.0.0.1:8083"`
	reconcilerSettings
}

func (c *reconcilerCommand) Run(ctx context.Context) error {
	reconcile, err := c.role()
	if err != nil {
		return err
	}
	return c.Settings.run(ctx, reconcile, service.NeedsMySQL)
}

type delayCancellerCommand struct {
	Settings roleSettings `embed:"" set:"admin_listen=127.0.0.1:8084"`
}

func (c *delayCancellerCommand) Run(ctx context.Context) error {
	return c.Settings.run(ctx, delaycanceller.Run, service.NeedsMySQLAndKafka)
}

// runTogether stops everything when ctx ends or serving fails, and waits for all of it.
func runTogether(ctx context.Context, b *backend.Backend, roles []role, serve func(context.Context) error) error {
	defer slog.Info("stopped")
	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error { return serve(ctx) })
	for _, r := range roles {
		running.Go(func() error {
			r(ctx, b)
			return nil
		})
	}
	return running.Wait()
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	if address == "" {
		// Go would take that for every interface.
		return nil, errors.New("a listen address is empty: unset it, or give host:port")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err == nil {
		slog.Info("listening", "address", listener.Addr().String())
	}
	return listener, err
}
