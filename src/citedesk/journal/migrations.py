"""The journal's schema. Never edit a released step: add one."""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE budgets (
            id TEXT PRIMARY KEY,
            max_calls INTEGER,
            max_cost DOUBLE PRECISION,
            calls INTEGER NOT NULL DEFAULT 0,
            cost DOUBLE PRECISION NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY,
            kind TEXT NOT NULL,
            ticker TEXT,
            line TEXT,
            as_of TEXT,
            model TEXT NOT NULL,
            outcome TEXT,
            reason TEXT,
            started_at TEXT NOT NULL,
            finished_at TEXT,
            version TEXT NOT NULL,
            budget_id TEXT REFERENCES budgets (id),
            settings TEXT NOT NULL
        )""",
        "CREATE INDEX runs_by_start ON runs (started_at)",
        "CREATE INDEX runs_by_kind ON runs (kind, started_at)",
        """CREATE TABLE documents (
            run_id TEXT NOT NULL REFERENCES runs (id),
            name TEXT NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (run_id, name)
        )""",
        """CREATE TABLE calls (
            id TEXT PRIMARY KEY,
            run_id TEXT NOT NULL REFERENCES runs (id),
            step TEXT NOT NULL,
            key TEXT NOT NULL,
            model TEXT NOT NULL,
            status TEXT NOT NULL,
            started_at TEXT NOT NULL,
            finished_at TEXT,
            cost_usd DOUBLE PRECISION,
            input_tokens INTEGER NOT NULL DEFAULT 0,
            output_tokens INTEGER NOT NULL DEFAULT 0,
            reasoning_tokens INTEGER NOT NULL DEFAULT 0,
            cache_read_tokens INTEGER NOT NULL DEFAULT 0,
            cache_write_tokens INTEGER NOT NULL DEFAULT 0,
            finish TEXT,
            error TEXT,
            request TEXT NOT NULL,
            reply TEXT
        )""",
        "CREATE INDEX calls_by_run ON calls (run_id, started_at, id)",
        "CREATE INDEX calls_by_key ON calls (key)",
        "CREATE TABLE judgements (key TEXT PRIMARY KEY, rating INTEGER, cost_usd DOUBLE PRECISION)",
        "CREATE TABLE pins (server TEXT PRIMARY KEY, tools TEXT NOT NULL)",
        """CREATE TABLE events (
            run_id TEXT NOT NULL REFERENCES runs (id),
            number INTEGER NOT NULL,
            at TEXT NOT NULL,
            kind TEXT NOT NULL,
            step TEXT NOT NULL,
            body TEXT NOT NULL,
            hash TEXT NOT NULL,
            PRIMARY KEY (run_id, number)
        )""",
    ),
)
