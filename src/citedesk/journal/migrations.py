"""These steps build the journal's schema. Never edit a released step: add one.

Two stored names differ from the code's. The column `runs.gist` holds a `DecisionSummary`, and the table
`judgements` is the `DecisionCache`.
"""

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
            settings TEXT NOT NULL,
            gist TEXT NOT NULL DEFAULT '{}',
            reviewed INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX runs_by_start ON runs (started_at)",
        "CREATE INDEX runs_by_kind ON runs (kind, started_at)",
        "CREATE INDEX runs_by_outcome ON runs (outcome, reviewed, started_at)",
        "CREATE INDEX runs_by_ticker ON runs (ticker, started_at)",
        "CREATE INDEX runs_by_date ON runs (kind, as_of, ticker, started_at)",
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
        """CREATE TABLE totals (
            day TEXT NOT NULL,
            line TEXT NOT NULL,
            model TEXT NOT NULL,
            runs BIGINT NOT NULL,
            calls BIGINT NOT NULL,
            priced BIGINT NOT NULL,
            cost_usd DOUBLE PRECISION NOT NULL,
            input_tokens BIGINT NOT NULL,
            output_tokens BIGINT NOT NULL,
            reasoning_tokens BIGINT NOT NULL,
            cache_read_tokens BIGINT NOT NULL,
            cache_write_tokens BIGINT NOT NULL,
            PRIMARY KEY (day, line, model)
        )""",
        "CREATE TABLE judgements (key TEXT PRIMARY KEY, rating INTEGER, cost_usd DOUBLE PRECISION, tokens TEXT)",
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
        "CREATE INDEX events_by_time ON events (at)",
    ),
    (
        """CREATE TABLE jobs (
            id TEXT PRIMARY KEY,
            kind TEXT NOT NULL,
            title TEXT NOT NULL,
            key TEXT UNIQUE,
            arguments TEXT NOT NULL,
            state TEXT NOT NULL,
            progress TEXT NOT NULL DEFAULT '{}',
            saved TEXT NOT NULL DEFAULT '{}',
            error TEXT,
            budget_id TEXT NOT NULL REFERENCES budgets (id),
            tries INTEGER NOT NULL DEFAULT 0,
            mark INTEGER NOT NULL DEFAULT 0,
            token TEXT,
            created_at TEXT NOT NULL,
            finished_at TEXT,
            wake_at TEXT
        )""",
        "CREATE INDEX jobs_by_state ON jobs (state, created_at)",
        "CREATE INDEX jobs_by_creation ON jobs (created_at)",
        """CREATE TABLE job_runs (
            job_id TEXT NOT NULL REFERENCES jobs (id),
            run_id TEXT NOT NULL REFERENCES runs (id),
            part TEXT NOT NULL,
            PRIMARY KEY (job_id, run_id)
        )""",
        "CREATE INDEX job_runs_by_run ON job_runs (run_id)",
        """CREATE TABLE job_questions (
            id TEXT PRIMARY KEY,
            job_id TEXT NOT NULL REFERENCES jobs (id),
            what TEXT NOT NULL,
            details TEXT NOT NULL,
            asked_at TEXT NOT NULL,
            expires_at TEXT NOT NULL,
            verdict TEXT,
            answered_by TEXT
        )""",
        "CREATE INDEX job_questions_by_verdict ON job_questions (verdict, expires_at)",
        """CREATE TABLE schedules (
            id TEXT PRIMARY KEY,
            name TEXT NOT NULL UNIQUE,
            plan TEXT NOT NULL,
            created_at TEXT NOT NULL,
            paused INTEGER NOT NULL DEFAULT 0,
            next_at TEXT NOT NULL
        )""",
        """CREATE TABLE occurrences (
            id TEXT PRIMARY KEY,
            schedule_name TEXT NOT NULL,
            schedule_id TEXT NOT NULL,
            due_at TEXT NOT NULL,
            finished_at TEXT,
            retry_at TEXT,
            budget_id TEXT NOT NULL,
            state TEXT NOT NULL
        )""",
        "CREATE INDEX occurrences_by_schedule ON occurrences (schedule_name, due_at)",
    ),
    (
        # A list of runs is filtered by these columns, which spares reading the rows that it passes over.
        "DROP INDEX runs_by_start",
        "CREATE INDEX runs_by_start ON runs (started_at, as_of)",
        "DROP INDEX runs_by_kind",
        "CREATE INDEX runs_by_kind ON runs (kind, started_at, as_of, outcome)",
        "CREATE INDEX runs_by_ending ON runs (outcome, started_at, as_of, kind)",
        "CREATE INDEX answers_by_time ON events (at) WHERE kind IN ('approved', 'rejected', 'permission')",
    ),
)
