CREATE TABLE accounts (
    id INTEGER PRIMARY KEY, role TEXT NOT NULL, subject TEXT NOT NULL,
    nonce BLOB -- NULL while the link is withdrawn
);
CREATE TABLE drafts (
    account INTEGER NOT NULL, assignment TEXT NOT NULL, revision INTEGER NOT NULL,
    time INTEGER NOT NULL, files TEXT NOT NULL, PRIMARY KEY (account, assignment)
);
-- `terms` is the hash of the rules and the rubric that the version was checked against.
CREATE TABLE checks (version INTEGER PRIMARY KEY, terms BLOB NOT NULL, report TEXT NOT NULL);
CREATE TABLE ratings (
    version INTEGER NOT NULL, rules BLOB NOT NULL, time INTEGER NOT NULL,
    rating REAL NOT NULL, low REAL NOT NULL, high REAL NOT NULL
);
CREATE INDEX ratings_by_version ON ratings (version);
-- Ids are never used again, so that a link to a forgotten run leads to no other.
CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT NOT NULL, rules BLOB NOT NULL,
    account INTEGER, featured INTEGER NOT NULL DEFAULT 0, summary TEXT NOT NULL
);
CREATE INDEX matches_by_account ON matches (assignment, rules, account);
CREATE INDEX featured_matches ON matches (assignment, rules) WHERE featured;
-- Each record is in postcard's wire format, deflated.
CREATE TABLE records (
    match_id INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE, record BLOB NOT NULL
);
-- Which versions and bundled bots played in each match of a ladder.
CREATE TABLE players (
    player INTEGER NOT NULL, match_id INTEGER NOT NULL, PRIMARY KEY (player, match_id)
) WITHOUT ROWID;
