package fault

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/seckill/seckill/e2e/cluster"
	"github.com/seckill/seckill/internal/sleep"
)

// kind is a role, with all its copies.
type kind struct {
	name   string
	part   parts
	copies func(*cluster.Cluster) []*cluster.Role
}

var (
	gateway    = kind{"gateway", gateways, func(c *cluster.Cluster) []*cluster.Role { return c.Gateways }}
	worker     = kind{"worker", workers, func(c *cluster.Cluster) []*cluster.Role { return c.Workers }}
	reconciler = kind{"reconciler", reconcilers, func(c *cluster.Cluster) []*cluster.Role { return c.Reconcilers }}
	canceller  = kind{"canceller", cancellers, func(c *cluster.Cluster) []*cluster.Role { return c.Cancellers }}
)

// victims are one copy, or sometimes all.
func (k kind) victims(s Scene) []*cluster.Role {
	copies := k.copies(s.Cluster)
	if i := s.Rng.IntN(len(copies) + 1); i < len(copies) {
		return copies[i : i+1]
	}
	return copies
}

func roleFaults() (faults []Fault) {
	for _, k := range []kind{gateway, worker, reconciler, canceller} {
		faults = append(faults,
			Fault{k.name + "-killed", k.part, k.kill},
			Fault{k.name + "-frozen", k.part, k.freeze},
			Fault{k.name + "-clock-off", k.part, k.skew})
	}
	return append(faults,
		Fault{"rebalances", workers | cancellers, rebalance},
		Fault{"rolling-restart", gateways | workers | reconcilers | cancellers, rollingRestart})
}

func (k kind) kill(ctx context.Context, s Scene) (bool, error) {
	victims := k.victims(s)
	if err := cluster.Each(victims, (*cluster.Role).Kill); err != nil {
		return false, err
	}
	s.hold(ctx)
	return true, cluster.Start(ctx, victims...)
}

func (k kind) freeze(ctx context.Context, s Scene) (bool, error) {
	for _, victim := range k.victims(s) {
		victim.Freeze()
		defer victim.Thaw()
	}
	s.hold(ctx)
	return true, nil
}

// skew lasts to the end of the run. It stays within the five minutes by which
// Standard Webhooks lets a timestamp be off.
func (k kind) skew(ctx context.Context, s Scene) (bool, error) {
	binary, err := s.SkewedBinary()
	if err != nil {
		return false, err
	}
	fired := true
	err = cluster.Each(k.victims(s), func(r *cluster.Role) error {
		skew := time.Duration(2+s.Rng.IntN(3)) * time.Minute
		if s.Rng.IntN(2) == 0 {
			skew = -skew
		}
		if err := r.Stop(ctx); err != nil {
			return err
		}
		if err := r.StartBinary(binary, fmt.Sprint(cluster.SkewVariable, "=", skew.Seconds())); err != nil {
			return err
		}
		ready := r.AwaitReady(ctx)
		_, clock, err := r.Probe(ctx, "/healthz")
		fired = fired && (time.Until(clock)-skew).Abs() < 10*time.Second
		return errors.Join(ready, err)
	})
	s.hold(ctx)
	return fired, err
}

// rebalance has consumers leave their groups and join again, in the midst of their work.
func rebalance(ctx context.Context, s Scene) (bool, error) {
	for end := time.Now().Add(s.Hold); time.Now().Before(end); {
		i := s.Rng.IntN(len(s.Workers))
		if err := errors.Join(s.Workers[i].Restart(ctx), s.Cancellers[i].Restart(ctx)); err != nil {
			return false, err
		}
		sleep.For(ctx, time.Duration(s.Rng.IntN(1000))*time.Millisecond)
	}
	return true, nil
}

func rollingRestart(ctx context.Context, s Scene) (bool, error) {
	return true, cluster.Each(s.Roles(), func(r *cluster.Role) error { return r.Restart(ctx) })
}
