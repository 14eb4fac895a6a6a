package cluster

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/redis/go-redis/v9"
)

// Cluster is one deployment, with a database, keys and topics of its own.
type Cluster struct {
	*Servers
	Namespace string
	Secrets   Secrets

	Gateways, Workers, Reconcilers, Cancellers []*Role

	MySQLLink  *Link
	RedisLinks []*Link // One for each gateway, and a last one for the other roles.

	// These go past the links, with every privilege.
	DB          *sql.DB
	RedisClient *redis.Client
	Broker      Broker

	// Shards replace DB once the cluster is spread.
	Shards []*Shard
	owners atomic.Pointer[[sliceCount]*Shard]

	binary string
	env    []string
}

// Secrets are made anew for each cluster.
type Secrets struct {
	Admin, Shopper, Payment string
}

// New migrates a deployment and starts none of its roles. They will get the
// NAME=value settings in env, and log to files in the folder logs.
func New(ctx context.Context, servers *Servers, binary, logs string, env ...string) (*Cluster, error) {
	secret := func() string { return rand.Text() + rand.Text() }
	c := &Cluster{
		Servers:   servers,
		Namespace: "e2e" + strings.ToLower(rand.Text()[:10]),
		Secrets:   Secrets{secret(), secret(), "whsec_" + base64.StdEncoding.EncodeToString([]byte(secret()))},
		binary:    binary,
	}
	dsn, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	c.env = append([]string{
		"SECKILL_MYSQL_DSN=" + dsn,
		"SECKILL_KAFKA_BROKERS=" + c.KafkaLink.addr,
		"SECKILL_NAMESPACE=" + c.Namespace,
		"SECKILL_ADMIN_TOKEN=" + c.Secrets.Admin,
		"SECKILL_SHOPPER_SECRET=" + c.Secrets.Shopper,
		"SECKILL_PAYMENT_SECRET=" + c.Secrets.Payment,
		"SECKILL_RATE_PER_SHOPPER=0", // A few shoppers stand for a crowd.
	}, env...)
	if err := c.defineRoles(ctx, logs); err != nil {
		return nil, err
	}
	return c, c.migrate(ctx)
}

func (c *Cluster) migrate(ctx context.Context) error {
	_, err := c.Run(ctx, "migrate")
	return err
}

// connect returns the roles' DSN. Their account has no global privilege, which
// would let it write to a read-only server.
func (c *Cluster) connect(ctx context.Context) (dsn string, err error) {
	if dsn, err = c.MySQL.CreateDatabase(ctx, c.Namespace); err != nil {
		return "", err
	}
	if c.DB, err = sql.Open("mysql", dsn+"?parseTime=true&interpolateParams=true"); err != nil {
		return "", err
	}
	options, err := redis.ParseURL(c.Redis.URL())
	if err != nil {
		return "", err
	}
	c.RedisClient, c.Broker = redis.NewClient(options), Broker{c.Kafka.DirectAddr()}
	if c.MySQLLink, err = newLink(ctx, c.MySQL.Addr()); err != nil {
		return "", err
	}

	config := mysql.NewConfig()
	config.User, config.Passwd, config.DBName = c.Namespace, rand.Text(), c.Namespace
	config.Net, config.Addr = "tcp", c.MySQLLink.addr
	return config.FormatDSN(), c.Exec(ctx,
		fmt.Sprintf("CREATE USER %s@'127.0.0.1' IDENTIFIED BY '%s'", config.User, config.Passwd),
		fmt.Sprintf("GRANT ALL ON %s.* TO %s@'127.0.0.1'", config.DBName, config.User))
}

// defineRoles makes two copies of every role, since each must tolerate a twin.
func (c *Cluster) defineRoles(ctx context.Context, logs string) error {
	const copies = 2
	if err := os.MkdirAll(logs, 0o700); err != nil {
		return err
	}
	for range copies + 1 {
		link, err := newLink(ctx, c.Redis.Addr())
		if err != nil {
			return err
		}
		c.RedisLinks = append(c.RedisLinks, link)
	}
	for command, roles := range map[string]*[]*Role{
		"gateway": &c.Gateways, "order-worker": &c.Workers, "reconciler": &c.Reconcilers, "delay-canceller": &c.Cancellers,
	} {
		for i := range copies {
			public, publicErr := freeAddr(ctx)
			admin, adminErr := freeAddr(ctx)
			if err := errors.Join(publicErr, adminErr); err != nil {
				return err
			}
			link := c.RedisLinks[copies]
			if command == "gateway" {
				link = c.RedisLinks[i]
			}
			name := fmt.Sprint(command, "-", i+1)
			*roles = append(*roles, &Role{
				Name: name, PublicURL: "http://" + public, AdminURL: "http://" + admin,
				command: command, binary: c.binary, log: filepath.Join(logs, name+".log"),
				env: append(c.settings(link), "SECKILL_LISTEN="+public, "SECKILL_ADMIN_LISTEN="+admin),
			})
		}
	}
	return nil
}

func (c *Cluster) settings(redisLink *Link) []string {
	return slices.Concat(c.env, []string{"SECKILL_REDIS_URL=" + strings.Replace(c.Redis.URL(), c.Redis.Addr(), redisLink.addr, 1)})
}

// Roles lists every copy of every role.
func (c *Cluster) Roles() []*Role {
	return slices.Concat(c.Gateways, c.Workers, c.Reconcilers, c.Cancellers)
}

// Run runs an operator's command and returns its standard output.
func (c *Cluster) Run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, c.binary, args...)
	cmd.Env = c.settings(c.RedisLinks[len(c.RedisLinks)-1])
	return output(cmd)
}

// Exec runs statements in order, up to the first that fails.
func (c *Cluster) Exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := c.DB.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// Close kills the roles and reports any that had crashed. It deletes the data,
// which would slow the servers' next restart.
func (c *Cluster) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	crashes := Each(c.Roles(), (*Role).Kill)
	for _, link := range append(c.RedisLinks, c.MySQLLink) {
		link.Cut()
	}
	for _, shard := range c.Shards {
		crashes = errors.Join(crashes, shard.DB.Close())
	}
	return errors.Join(crashes,
		c.Broker.Delete(ctx, c.OrderTopic(), c.DelayTopic(), c.EventTopic(), c.DeadLetterTopic(), c.Namespace+".postponed"),
		c.Exec(ctx, "DROP DATABASE "+c.Namespace), c.DB.Close(),
		c.RedisClient.FlushAll(ctx).Err(), c.RedisClient.Close())
}

// OrderTopic carries accepted purchases to the workers.
func (c *Cluster) OrderTopic() string { return c.Namespace + ".orders" }

// DelayTopic carries payment deadlines to the cancellers.
func (c *Cluster) DelayTopic() string { return c.Namespace + ".delay" }

// EventTopic carries the orders' changes to the projections.
func (c *Cluster) EventTopic() string { return c.Namespace + ".events" }

// DeadLetterTopic keeps unreadable messages.
func (c *Cluster) DeadLetterTopic() string { return c.Namespace + ".dead-letter" }

// WorkerGroup is the workers' consumer group.
func (c *Cluster) WorkerGroup() string { return c.Namespace + ".order-worker" }
