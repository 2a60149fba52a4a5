"""The database's schema. The list only grows: a released entry never changes."""

MIGRATIONS = [
    """
    CREATE TABLE conversations (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        title TEXT NOT NULL DEFAULT '',
        title_is_final INTEGER NOT NULL DEFAULT 0,
        workspace TEXT NOT NULL,
        options TEXT NOT NULL DEFAULT '{}',
        branch TEXT NOT NULL DEFAULT 'main',
        origin TEXT,
        created REAL NOT NULL,
        updated REAL NOT NULL
    );
    CREATE INDEX conversations_by_time ON conversations (updated, key);
    CREATE INDEX conversations_by_workspace ON conversations (workspace, updated);

    CREATE TABLE messages (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        parent INTEGER,
        position INTEGER NOT NULL,
        summarises INTEGER,
        body TEXT NOT NULL
    );
    CREATE INDEX messages_by_conversation ON messages (conversation);

    CREATE TABLE branches (
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        name TEXT NOT NULL,
        leaf INTEGER,
        PRIMARY KEY (conversation, name)
    ) WITHOUT ROWID;

    CREATE TABLE blob_uses (
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        blob TEXT NOT NULL,
        PRIMARY KEY (conversation, blob)
    ) WITHOUT ROWID;

    CREATE TABLE inbox (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        body TEXT NOT NULL
    );

    CREATE TABLE seen_files (
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        path TEXT NOT NULL,
        version TEXT NOT NULL,
        PRIMARY KEY (conversation, path)
    ) WITHOUT ROWID;

    CREATE TABLE usage (
        conversation INTEGER REFERENCES conversations ON DELETE SET NULL,
        at REAL NOT NULL,
        model TEXT NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        cache_read_tokens INTEGER NOT NULL,
        cache_creation_tokens INTEGER NOT NULL,
        cost REAL
    );
    CREATE INDEX usage_by_conversation ON usage (conversation);

    CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
    """,
]
