-- Format 3. Times are milliseconds since 1970 and lengths are milliseconds; a wait of (0, 0) is none.
-- The first number in every row is its tag, by which salvage knows its format and table. No other first number, in
-- any format or index, is negative.
-- SQLite builds a table for a CHECK's list each time that it reaches the list, so "IS NULL OR" spares most rows that.

CREATE TABLE store (
    id              INTEGER PRIMARY KEY CHECK (id = 1),
    tag             INTEGER NOT NULL DEFAULT -301,
    last_id         INTEGER NOT NULL DEFAULT 0,  -- as of the last deletion; an operation may have a higher one
    file_bytes      INTEGER NOT NULL DEFAULT 0,  -- of the bodies that are files
    refused_bytes   INTEGER NOT NULL DEFAULT 0,  -- what the last intake needed and did not get
    repeats         INTEGER NOT NULL DEFAULT 0,  -- raised so that a repeated key has a commit to sync
    device          TEXT,
    session         TEXT,
    session_used_at INTEGER
) STRICT;

-- One row from the enqueue until its receipt is pruned. Lanes and counts can be rebuilt from these.
CREATE TABLE operation (
    id               INTEGER PRIMARY KEY,
    tag              INTEGER NOT NULL DEFAULT -302,
    key              TEXT NOT NULL CHECK (key <> ''),
    first_key        TEXT,  -- if it has been given another
    kind             TEXT NOT NULL CHECK (kind <> ''),
    grp              TEXT NOT NULL,
    origin           TEXT NOT NULL,
    role             TEXT CHECK (role IS NULL OR role IN ('notice', 'reply', 'report', 'abort')),  -- NULL for a user's
    awaits           INTEGER NOT NULL DEFAULT 0,  -- it follows another, or has yet to have its values filled in
    target           INTEGER,  -- of a write: a checksum of its lane and URL
    address          INTEGER,  -- once delivered: a checksum of where it went
    parked_reason    TEXT,
    receipt          INTEGER,  -- once delivered: its place in the order of delivery, which a batch shares
    kept_until       INTEGER,  -- delivered and still whole, with a receipt of 0 until then
    batch            INTEGER,
    superseded       INTEGER NOT NULL DEFAULT 0,  -- by this operation
    enqueued_at      INTEGER NOT NULL,
    ttl              INTEGER,
    ttl_waived       INTEGER NOT NULL DEFAULT 0,
    ttl_restarted_at INTEGER,
    reply_to         INTEGER,  -- the scratch file in which a `send` expects the whole reply
    sender           TEXT,     -- the user who added it through a shared socket
    followed         TEXT,     -- for a replay: its parents so far, each after a space, and after '=' too if it gave a value
    method           TEXT NOT NULL CHECK (method <> ''),
    url              TEXT NOT NULL,  -- masked in a receipt
    headers          TEXT NOT NULL,  -- names alone in a receipt
    options          TEXT NOT NULL DEFAULT '',
    json             INTEGER NOT NULL DEFAULT 0,
    checksum         INTEGER NOT NULL,  -- the id plus a CRC-32C of the whole request; 0 in a receipt
    body_checksum    INTEGER NOT NULL,
    body_length      INTEGER,  -- NULL for a request without a body, and in a receipt
    body_file        INTEGER,
    body             BLOB,
    gzip_length      INTEGER,  -- of its body, once a budget has needed that
    attempts         INTEGER NOT NULL DEFAULT 0 CHECK (attempts >= 0),  -- from here on, a batch's row speaks for it
    last_attempt_at  INTEGER,
    last_status      INTEGER,
    last_error       TEXT,
    unanswered_at    INTEGER,
    risk_accepted    INTEGER NOT NULL DEFAULT 0,
    history          TEXT NOT NULL DEFAULT '',
    failures         INTEGER NOT NULL DEFAULT 0,
    judged_by        INTEGER NOT NULL DEFAULT 0,  -- the number of one of them; see Evidence
    cause            TEXT,  -- if an attempt that got no reply parked it: why there was none
    checkpoint       TEXT,  -- of an upload in pieces
    reply            BLOB,  -- its start
    reply_head       TEXT,  -- once delivered; see KeptReply
    spare            BLOB,  -- holds the room that its first record of progress will take; see Spare
    parked           INTEGER AS (parked_reason IS NOT NULL),
    delivered        INTEGER AS (receipt IS NOT NULL),
    CHECK (parked_reason IS NULL OR (receipt IS NULL AND (last_error IS NOT NULL OR batch IS NOT NULL)
        AND parked_reason IN ('rejected', 'exhausted', 'expired', 'invalid', 'uncertain', 'superseded', 'orphaned'))),
    CHECK (iif(body_file IS NULL, body_length IS length(body), body IS NULL AND body_length IS NOT NULL))
) STRICT;

-- A delivery writes four pages: the operation's, its lane's, its kind's, and one of in_order. So in_lane keeps the
-- delivered, which a search skips by starting at the lane's head, and in_order has the newest receipt beside the oldest
-- operation that waits.
CREATE INDEX in_lane ON operation (kind, grp, parked);
CREATE INDEX in_order ON operation (delivered DESC, receipt, kind) WHERE parked = 0;
CREATE INDEX parked ON operation (id) WHERE parked = 1;
CREATE INDEX by_target ON operation (target, parked) WHERE target IS NOT NULL;
CREATE INDEX kept ON operation (kept_until) WHERE kept_until IS NOT NULL;
CREATE INDEX detailed ON operation (id) WHERE receipt IS NULL AND history <> '';
CREATE INDEX own ON operation (role) WHERE role IS NOT NULL AND receipt IS NULL;
CREATE INDEX with_file ON operation (body_file) WHERE body_file IS NOT NULL;

CREATE TABLE batch (
    id              INTEGER PRIMARY KEY,  -- of its first member
    tag             INTEGER NOT NULL DEFAULT -303,
    last            INTEGER NOT NULL,     -- its last member
    key             TEXT NOT NULL CHECK (key <> ''),
    size            INTEGER NOT NULL,
    format          TEXT NOT NULL CHECK (format GLOB 'array:*:*' OR format GLOB 'object:*:*' OR format GLOB 'lines:*:*'),
    copy            TEXT NOT NULL CHECK (copy = hex(key || format)),  -- so that damage to either shows
    attempts        INTEGER NOT NULL DEFAULT 0 CHECK (attempts >= 0),
    last_attempt_at INTEGER,
    last_status     INTEGER,
    last_error      TEXT,
    unanswered_at   INTEGER,
    risk_accepted   INTEGER NOT NULL DEFAULT 0,
    history         TEXT NOT NULL DEFAULT '',
    failures        INTEGER NOT NULL DEFAULT 0,
    judged_by       INTEGER NOT NULL DEFAULT 0,  -- the number of one of them; see Evidence
    reply           BLOB,
    reply_head      TEXT
) STRICT;

CREATE INDEX batch_by_key ON batch (key);

-- A lane has a row while anything of it waits or it is held. Its claim is the only record of what is in flight. It is
-- 'behind' if an older operation is parked, and 'awaiting' if its head follows one that is not delivered yet.
CREATE TABLE lane (
    kind           TEXT NOT NULL,
    grp            TEXT NOT NULL,
    tag            INTEGER NOT NULL DEFAULT -304,
    stage          TEXT NOT NULL CHECK (stage IN ('free', 'behind', 'awaiting', 'claimed', 'empty')),
    origin         TEXT NOT NULL,               -- of the next
    head           INTEGER NOT NULL DEFAULT 0,  -- its oldest waiting operation
    next           INTEGER NOT NULL DEFAULT 0,  -- the head, unless that is being passed
    turn           INTEGER NOT NULL DEFAULT 0,  -- the lowest goes next
    hold_until     INTEGER NOT NULL DEFAULT 0,  -- a wait that nothing lifts
    hold_length    INTEGER NOT NULL DEFAULT 0,
    backoff_until  INTEGER NOT NULL DEFAULT 0,  -- void once another is next
    backoff_length INTEGER NOT NULL DEFAULT 0,
    claimed        INTEGER,                     -- the operation or batch in flight
    claimed_at     INTEGER,
    lease_until    INTEGER NOT NULL DEFAULT 0,
    lease_length   INTEGER NOT NULL DEFAULT 0,
    failing_since  INTEGER,                     -- NULL, and the rest unused, unless it is in trouble; see LaneTrouble
    tried_up_to    INTEGER NOT NULL DEFAULT 0,
    last_in_turn   INTEGER NOT NULL DEFAULT 0,
    aside_up_to    INTEGER NOT NULL DEFAULT 0,
    aside_until    INTEGER NOT NULL DEFAULT 0,
    aside_length   INTEGER NOT NULL DEFAULT 0,
    round          INTEGER NOT NULL DEFAULT 0,
    tries          INTEGER NOT NULL DEFAULT 0,
    witness        INTEGER NOT NULL DEFAULT 0,
    stale_at       INTEGER,
    round_backoff  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, grp),
    CHECK ((stage = 'claimed') = (claimed IS NOT NULL AND claimed_at IS NOT NULL) AND (stage = 'empty') = (head = 0))
) STRICT, WITHOUT ROWID;

-- By stage first, so that no number of blocked lanes stands in front of a free one.
CREATE INDEX lane_due ON lane (stage, kind, origin, max(hold_until, backoff_until), turn);
CREATE INDEX lane_waits ON lane (kind) WHERE hold_length + backoff_length + aside_length > 0;

-- Running counts, so that nothing has to count the backlog.
CREATE TABLE kind (
    name             TEXT PRIMARY KEY,
    tag              INTEGER NOT NULL DEFAULT -305,
    waiting          INTEGER NOT NULL DEFAULT 0,  -- pending or in flight
    parked           INTEGER NOT NULL DEFAULT 0,
    bytes            INTEGER NOT NULL DEFAULT 0,
    delivered        INTEGER NOT NULL DEFAULT 0,
    dropped          INTEGER NOT NULL DEFAULT 0,
    sent_bytes       INTEGER NOT NULL DEFAULT 0,  -- on the wire, in both directions
    last_id          INTEGER NOT NULL DEFAULT 0,  -- tells salvage which ids are used, if the newest rows are lost
    last_delivery_at INTEGER,
    last_address     INTEGER NOT NULL DEFAULT 0,  -- of that delivery, which outlasts its receipt
    turn             INTEGER NOT NULL DEFAULT 0,
    rate_until       INTEGER NOT NULL DEFAULT 0,
    rate_length      INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- Written only when something about a destination changes.
CREATE TABLE destination (
    kind           TEXT NOT NULL,
    origin         TEXT NOT NULL,
    tag            INTEGER NOT NULL DEFAULT -306,
    backoffs       INTEGER NOT NULL,
    backoff_until  INTEGER NOT NULL,
    backoff_length INTEGER NOT NULL,
    floor_until    INTEGER NOT NULL,
    floor_length   INTEGER NOT NULL,
    tries          INTEGER NOT NULL DEFAULT 0,
    since          INTEGER,
    why            TEXT NOT NULL,
    streak         INTEGER NOT NULL,
    streak_group   TEXT,
    announced      INTEGER NOT NULL DEFAULT 0,
    failures       INTEGER NOT NULL DEFAULT 0,  -- these three are its Evidence
    proven         INTEGER NOT NULL DEFAULT 0,
    forgiven       INTEGER NOT NULL DEFAULT 0,
    reply_types    TEXT NOT NULL DEFAULT '',
    portal         TEXT NOT NULL,
    copy           TEXT NOT NULL CHECK (copy = hex(reply_types || ' ' || portal)),
    stalled        INTEGER NOT NULL DEFAULT 0,  -- that has been reported, since it last accepted one
    PRIMARY KEY (kind, origin)
) STRICT, WITHOUT ROWID;

CREATE INDEX in_trouble ON destination (since) WHERE since IS NOT NULL AND stalled = 0;

-- Keys that callers gave. A generated key holds its operation's id and needs no row.
CREATE TABLE known_key (
    sequence     INTEGER PRIMARY KEY,
    tag          INTEGER NOT NULL DEFAULT -307,
    key          TEXT NOT NULL,
    kind         TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    operation_id INTEGER NOT NULL,
    removal      TEXT CHECK (removal IS NULL OR removal IN ('discarded', 'replaced', 'dropped')),  -- if that left undelivered
    checksum     INTEGER,  -- of its request then
    UNIQUE (key, kind)
) STRICT;

-- Who follows whom, until the parent is delivered. It can be rebuilt from the followers' options.
CREATE TABLE link (
    id       INTEGER PRIMARY KEY,
    tag      INTEGER NOT NULL DEFAULT -309,
    parent   INTEGER NOT NULL,
    follower INTEGER NOT NULL
) STRICT;

CREATE UNIQUE INDEX link_by_parent ON link (parent, follower);
CREATE INDEX link_by_follower ON link (follower);

-- Parents whose state has changed, and whose followers have yet to hear of it.
CREATE TABLE recheck (
    parent     INTEGER PRIMARY KEY,
    tag        INTEGER NOT NULL DEFAULT -310,
    done       INTEGER NOT NULL DEFAULT 0,  -- the last follower that has
    reply_head TEXT,                        -- if it was delivered
    reply      BLOB,
    unit       INTEGER,                     -- its operation or batch, whose last row here has the reply for all
    rationed   INTEGER NOT NULL DEFAULT 0   -- all have heard, and some wait for room for their values
) STRICT;

CREATE INDEX recheck_order ON recheck (rationed);

-- The newest replies that may be bound to, where their operation's row has less.
CREATE TABLE whole_reply (
    position INTEGER PRIMARY KEY,  -- a running total of their sizes
    tag      INTEGER NOT NULL DEFAULT -311,
    unit     INTEGER NOT NULL,     -- the operation or batch
    body     BLOB NOT NULL
) STRICT;

-- Files that --move has stored, and may not have taken from their places yet. Moving one again only finishes that.
CREATE TABLE move (
    name         TEXT PRIMARY KEY,
    tag          INTEGER NOT NULL DEFAULT -312,
    operation_id INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What has been used of each budget. An empty kind stands for the store.
CREATE TABLE spending (
    kind   TEXT PRIMARY KEY,
    tag    INTEGER NOT NULL DEFAULT -313,
    ledger TEXT NOT NULL  -- see Spending
) STRICT, WITHOUT ROWID;

-- What the budgets were charged for each attempt in flight. It stands if the runner dies.
CREATE TABLE reservation (
    unit  INTEGER PRIMARY KEY,  -- the operation or batch
    tag   INTEGER NOT NULL DEFAULT -314,
    bytes INTEGER NOT NULL
) STRICT;

-- The last few changes that a live runner must hear of; see ChangeLog.
CREATE TABLE change (
    sequence INTEGER PRIMARY KEY,
    tag      INTEGER NOT NULL DEFAULT -315,
    kind     TEXT NOT NULL,  -- empty if any lane may have changed
    origin   TEXT NOT NULL,
    flush    INTEGER NOT NULL  -- batches that are still filling are to go
) STRICT;

-- What has happened, for people; see the package log. It is short enough to need no index.
CREATE TABLE log (
    id       INTEGER PRIMARY KEY,
    tag      INTEGER NOT NULL DEFAULT -316,
    topic    TEXT NOT NULL,
    kind     TEXT NOT NULL,     -- empty if it is about the store
    gist     INTEGER NOT NULL,  -- a hash of what a repeat has in common with it
    first_at INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    count    INTEGER NOT NULL,
    unshown  INTEGER NOT NULL,  -- how much of the count a run has yet to tell
    subject  TEXT,              -- while a trouble lasts: what has it
    detail   TEXT NOT NULL      -- of the last repeat
) STRICT;

-- How far each followed file has been read; see follow.Bookmark. A row whose role is 'start' is of no file, and says
-- that its kind has had a first look at its pattern.
CREATE TABLE bookmark (
    id            INTEGER PRIMARY KEY,
    tag           INTEGER NOT NULL DEFAULT -317,
    kind          TEXT NOT NULL,
    pattern       TEXT NOT NULL,
    role          TEXT NOT NULL CHECK (role IN ('start', 'live', 'rotated', 'copy', 'old')),
    path          TEXT NOT NULL DEFAULT '',  -- these five are of the file as it was last seen
    family        TEXT NOT NULL DEFAULT '',  -- its path before any rotation
    inode         INTEGER NOT NULL DEFAULT 0,
    size          INTEGER NOT NULL DEFAULT 0,
    modified      INTEGER NOT NULL DEFAULT 0,  -- in nanoseconds
    position      INTEGER NOT NULL DEFAULT 0 CHECK (position >= 0),  -- in bytes, after any decompression
    line          INTEGER NOT NULL DEFAULT 1,
    context       INTEGER NOT NULL DEFAULT 0,  -- see LinePlace
    fingerprint   INTEGER NOT NULL DEFAULT 0,  -- of the bytes before the position
    finished      INTEGER NOT NULL DEFAULT 0,  -- nothing came after the position
    missing_since INTEGER
) STRICT;

-- The kinds whose `when` last said no; see the package when.
CREATE TABLE refusal (
    kind TEXT PRIMARY KEY,
    tag  INTEGER NOT NULL DEFAULT -319,
    why  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- An empty kind stands for all.
CREATE TABLE pause (
    kind   TEXT PRIMARY KEY,
    tag    INTEGER NOT NULL DEFAULT -308,
    intake INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The device is a version 4 UUID.
INSERT INTO store (id, device) SELECT 1, lower(printf('%s-%s-4%s-8%s-%s',
    hex(randomblob(4)), hex(randomblob(2)), substr(hex(randomblob(2)), 2), substr(hex(randomblob(2)), 2), hex(randomblob(6))));
