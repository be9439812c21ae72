-- Format 1. Times are milliseconds since 1970 and lengths are milliseconds; a wait of (0, 0) is none.
-- Salvage tells the tables' rows apart by their number of columns, so no two may have the same.

CREATE TABLE store (
    id              INTEGER PRIMARY KEY CHECK (id = 1),
    last_id         INTEGER NOT NULL DEFAULT 0,
    intakes         INTEGER NOT NULL DEFAULT 0,  -- changes in every intake, so that a repeat is synced too
    wakes           INTEGER NOT NULL DEFAULT 0,  -- raised to make a resident runner flush
    refused_bytes   INTEGER NOT NULL DEFAULT 0,  -- what the last intake needed and did not get
    device          TEXT,
    session         TEXT,
    session_used_at INTEGER
) STRICT;

-- Everything not yet delivered. A row stands alone: lanes and counts can be rebuilt from these.
CREATE TABLE operation (
    id               INTEGER PRIMARY KEY,
    key              TEXT NOT NULL CHECK (key <> ''),
    kind             TEXT NOT NULL CHECK (kind <> ''),
    grp              TEXT NOT NULL,
    origin           TEXT NOT NULL,
    state            TEXT NOT NULL,
    method           TEXT NOT NULL CHECK (method <> ''),
    url              TEXT NOT NULL,
    headers          TEXT NOT NULL,
    body_length      INTEGER,  -- NULL for a request without a body
    body             BLOB,     -- NULL when the body is in chunk
    checksum         INTEGER NOT NULL,  -- CRC-32C
    json             INTEGER NOT NULL,
    enqueued_at      INTEGER NOT NULL,
    ttl              INTEGER,
    ttl_waived       INTEGER NOT NULL DEFAULT 0,
    ttl_restarted_at INTEGER,
    batch_key        TEXT,
    batch_size       INTEGER,
    batch_frame      TEXT,
    attempts         INTEGER NOT NULL DEFAULT 0 CHECK (attempts >= 0),
    parked_reason    TEXT,
    last_attempt_at  INTEGER,
    last_status      INTEGER,
    last_error       TEXT,
    unanswered_at    INTEGER,
    risk_accepted    INTEGER NOT NULL DEFAULT 0,
    superseded       INTEGER NOT NULL DEFAULT 0,
    history          TEXT NOT NULL DEFAULT '',
    reply            BLOB,
    CHECK (CASE state
        WHEN 'pending'   THEN parked_reason IS NULL
        WHEN 'in_flight' THEN parked_reason IS NULL AND attempts > 0 AND last_attempt_at IS NOT NULL
        WHEN 'parked'    THEN last_error IS NOT NULL AND parked_reason IS NOT NULL
                              AND parked_reason IN ('rejected', 'exhausted', 'expired', 'invalid', 'uncertain')
        ELSE 0 END),
    CHECK (body IS NULL OR body_length IS length(body)),
    CHECK ((batch_key IS NULL) = (batch_frame IS NULL) AND (batch_key IS NULL) = (coalesce(batch_size, 0) < 1))
) STRICT;

-- These test parked_reason rather than state, so that a claim leaves them untouched.
CREATE INDEX waiting_in_lane ON operation (kind, grp) WHERE parked_reason IS NULL;
CREATE INDEX waiting_in_kind ON operation (kind) WHERE parked_reason IS NULL;
CREATE INDEX parked ON operation (id) WHERE parked_reason IS NOT NULL;
CREATE INDEX parked_in_lane ON operation (kind, grp) WHERE parked_reason IS NOT NULL;
CREATE INDEX parked_on_url ON operation (kind, grp, url) WHERE parked_reason IS NOT NULL AND superseded = 0;
CREATE INDEX in_batch ON operation (batch_key) WHERE batch_key IS NOT NULL;

-- A large body, in pieces that can be streamed and that a change of state does not rewrite.
CREATE TABLE chunk (
    operation_id INTEGER NOT NULL,
    position     INTEGER NOT NULL,
    bytes        BLOB NOT NULL,
    UNIQUE (operation_id, position)
) STRICT;

-- A lane has a row while anything of it waits or it is held.
CREATE TABLE lane (
    kind           TEXT NOT NULL,
    grp            TEXT NOT NULL,
    origin         TEXT NOT NULL,     -- of the head
    head           INTEGER,           -- its oldest waiting operation
    behind         INTEGER NOT NULL,  -- an older one is parked
    turn           INTEGER NOT NULL,  -- the lowest goes next
    claimed        INTEGER,           -- the operation in flight, or the first of the batch
    hold_until     INTEGER NOT NULL DEFAULT 0,  -- the lease while claimed; else a rest that nothing lifts
    hold_length    INTEGER NOT NULL DEFAULT 0,
    backoff_until  INTEGER NOT NULL DEFAULT 0,  -- the head's; void once the head changes
    backoff_length INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, grp),
    CHECK (claimed IS NULL OR (head IS NOT NULL AND hold_length > 0))
) STRICT;

CREATE INDEX lane_due ON lane (kind, origin, max(hold_until, backoff_until), turn, behind);

-- Running counts, so that nothing has to count the backlog.
CREATE TABLE kind (
    id               INTEGER PRIMARY KEY,
    name             TEXT NOT NULL UNIQUE,
    pending          INTEGER NOT NULL DEFAULT 0,
    in_flight        INTEGER NOT NULL DEFAULT 0,
    parked           INTEGER NOT NULL DEFAULT 0,
    bytes            INTEGER NOT NULL DEFAULT 0,
    delivered        INTEGER NOT NULL DEFAULT 0,
    dropped          INTEGER NOT NULL DEFAULT 0,
    last_delivery_at INTEGER,
    turn             INTEGER NOT NULL DEFAULT 0,
    rate_until       INTEGER NOT NULL DEFAULT 0,
    rate_length      INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A destination has a row only while it is in trouble.
CREATE TABLE destination (
    id             INTEGER PRIMARY KEY,
    kind           TEXT NOT NULL,
    origin         TEXT NOT NULL,
    failures       INTEGER NOT NULL,
    backoff_until  INTEGER NOT NULL,
    backoff_length INTEGER NOT NULL,
    floor_until    INTEGER NOT NULL,
    floor_length   INTEGER NOT NULL,
    why            TEXT NOT NULL,
    portal         INTEGER NOT NULL,
    refusing_since INTEGER,
    retries        INTEGER NOT NULL,
    retries_group  TEXT,
    UNIQUE (kind, origin)
) STRICT;

-- In order of delivery. The URL is masked and the headers are names alone.
CREATE TABLE receipt (
    sequence     INTEGER PRIMARY KEY,
    id           INTEGER NOT NULL,
    key          TEXT NOT NULL,
    kind         TEXT NOT NULL,
    grp          TEXT NOT NULL,
    method       TEXT NOT NULL,
    url          TEXT NOT NULL,
    headers      TEXT NOT NULL,
    checksum     INTEGER NOT NULL,
    enqueued_at  INTEGER NOT NULL,
    batch_key    TEXT,
    attempts     INTEGER NOT NULL,
    delivered_at INTEGER NOT NULL,
    status       INTEGER,
    history      TEXT NOT NULL,
    reply        BLOB NOT NULL
) STRICT;

-- Keys that callers gave. A generated key holds its operation's id and needs no row.
CREATE TABLE known_key (
    sequence     INTEGER PRIMARY KEY,
    key          TEXT NOT NULL,
    kind         TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    operation_id INTEGER NOT NULL,
    UNIQUE (key, kind)
) STRICT;

-- An empty kind stands for all.
CREATE TABLE pause (
    kind   TEXT NOT NULL UNIQUE,
    intake INTEGER NOT NULL
) STRICT;

-- A whole reply, on its way from the runner to a waiting `send`.
CREATE TABLE awaited (
    operation_id INTEGER PRIMARY KEY,
    until        INTEGER NOT NULL,
    reply        BLOB,
    cut          INTEGER NOT NULL DEFAULT 0
) STRICT;

INSERT INTO store (id) VALUES (1);
