-- +goose NO TRANSACTION
-- +goose Up

-- Ids that the product spells are ASCII. Users' ids are VARBINARY, because text
-- collations ignore case or trailing spaces. Times are UTC. Money is in minor units.

-- One row: who this database is, under any host name, and which set of databases it belongs to.
CREATE TABLE IF NOT EXISTS membership (
    id          TINYINT NOT NULL PRIMARY KEY,
    database_id CHAR(26) NOT NULL,
    deployment  CHAR(26) NOT NULL DEFAULT ''
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;

-- The slices of stores that have rows here. A move fences a slice while it copies, then gives it to one
-- destination for good, and deletes its row here last. generation rises with each fence.
CREATE TABLE IF NOT EXISTS slices (
    slice       SMALLINT NOT NULL PRIMARY KEY,
    state       ENUM ('owned', 'fenced', 'given') NOT NULL DEFAULT 'owned',
    generation  BIGINT NOT NULL DEFAULT 0,
    destination CHAR(26) NOT NULL DEFAULT ''
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;

-- Every write share-locks the newest row. A fence adds a newer one and then deletes the
-- older, which waits for the writes that began before it and holds up none that follow.
CREATE TABLE IF NOT EXISTS epochs (
    epoch BIGINT NOT NULL PRIMARY KEY
) ENGINE = InnoDB;

INSERT IGNORE INTO epochs (epoch) VALUES (1);

-- The store's row is also its order counter, so a day's first order has no row to race for.
CREATE TABLE IF NOT EXISTS stores (
    id          VARCHAR(64) NOT NULL PRIMARY KEY,
    name        VARCHAR(255) CHARACTER SET utf8mb4 NOT NULL,
    currency    CHAR(3) NOT NULL,
    time_zone   VARCHAR(255) NOT NULL,
    last_day    DATE NOT NULL DEFAULT '1970-01-01',
    last_number BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;

-- An edit of a store's catalog locks its row here first. Nothing else does, so an
-- edit can compare and add items at leisure, and lock its sales only at the end.
CREATE TABLE IF NOT EXISTS catalog_locks (
    store_id VARCHAR(64) NOT NULL PRIMARY KEY
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;

-- Whatever changes a sale's stock or orders locks this row first.
-- currency repeats the store's, so that admission never touches the store's row.
-- seq counts its reservations, cart_seq the carts that it has had, and changes its rows in sale_changes.
-- guards is JSON, as in the API.
CREATE TABLE IF NOT EXISTS sales (
    sale_key      CHAR(12) NOT NULL PRIMARY KEY,
    store_id      VARCHAR(64) NOT NULL,
    id            VARCHAR(64) NOT NULL,
    name          VARCHAR(255) CHARACTER SET utf8mb4 NOT NULL,
    currency      CHAR(3) NOT NULL,
    starts_at     DATETIME(6) NOT NULL,
    ends_at       DATETIME(6) NULL,
    pay_window_ms BIGINT NOT NULL,
    cart_ttl_ms   BIGINT NOT NULL,
    min_tier      INT NOT NULL,
    guards        BLOB NOT NULL,
    gate          CHAR(26) NOT NULL,
    paused        BOOLEAN NOT NULL DEFAULT FALSE,
    seq           BIGINT NOT NULL DEFAULT 0,
    cart_seq      BIGINT NOT NULL DEFAULT 0,
    changes       BIGINT NOT NULL DEFAULT 0,
    UNIQUE KEY sales_by_store (store_id, id),
    KEY sales_by_start (starts_at)
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;

-- stock is the opening stock plus shipped, the sum of its shipments. taken counts the units
-- in carts and live orders, and sold those of them that were paid for.
-- A limit of 0 is none. loosest_limit is the most that a current holder can have been
-- allowed, so that lowering a limit does not make the audit cry wolf.
-- Once added, items change only under their sale's lock, so a sale's changed_at follow the order of commits.
-- Gateways reread what has changed. A sale's first few items are always_reread instead, which spares their purchases an index entry.
CREATE TABLE IF NOT EXISTS items (
    sale_key      CHAR(12) NOT NULL,
    sku           VARBINARY(256) NOT NULL,
    name          VARCHAR(255) CHARACTER SET utf8mb4 NOT NULL,
    price         BIGINT NOT NULL,
    stock         BIGINT NOT NULL,
    shipped       BIGINT NOT NULL DEFAULT 0,
    taken         BIGINT NOT NULL DEFAULT 0,
    sold          BIGINT NOT NULL DEFAULT 0,
    shopper_limit BIGINT NOT NULL,
    loosest_limit BIGINT NOT NULL,
    description   VARCHAR(2000) CHARACTER SET utf8mb4 NOT NULL DEFAULT '',
    image_url     VARCHAR(2000) CHARACTER SET utf8mb4 NOT NULL DEFAULT '',
    always_reread BOOLEAN NOT NULL DEFAULT FALSE,
    changed_at    DATETIME(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
    PRIMARY KEY (sale_key, sku),
    KEY items_by_change (sale_key, always_reread, changed_at),
    CONSTRAINT items_never_oversold CHECK (taken BETWEEN 0 AND stock)
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;

-- One row, which counts operators' changes of stores and sales. A change locks it
-- last and holds it until its commit, so versions become visible in order.
CREATE TABLE IF NOT EXISTS catalog_version (
    id      TINYINT NOT NULL PRIMARY KEY,
    version BIGINT NOT NULL
) ENGINE = InnoDB;

INSERT IGNORE INTO catalog_version (id, version) VALUES (1, 0);

-- Every store (with an empty sale_id) and every sale, at the version of its latest change.
-- Gateways follow this table: to them, what is not in it does not exist.
CREATE TABLE IF NOT EXISTS catalog_changes (
    store_id VARCHAR(64) NOT NULL,
    sale_id  VARCHAR(64) NOT NULL,
    version  BIGINT NOT NULL,
    PRIMARY KEY (store_id, sale_id),
    KEY catalog_changes_by_version (version)
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;
