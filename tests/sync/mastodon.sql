-- Tables with the names and types of Mastodon's, cut down to the columns that matter and a few secret ones.
CREATE TABLE accounts (
    id bigint PRIMARY KEY,
    username varchar NOT NULL,
    domain varchar,
    private_key text DEFAULT 'a private key',
    discoverable boolean,
    hide_collections boolean,
    memorial boolean NOT NULL DEFAULT false,
    suspended_at timestamp,
    silenced_at timestamp,
    moved_to_account_id bigint
);
CREATE TABLE account_stats (account_id bigint NOT NULL, statuses_count bigint, last_status_at timestamp);
CREATE TABLE account_domain_blocks (id bigserial, account_id bigint, domain varchar);
CREATE TABLE follows (
    id bigserial,
    created_at timestamp NOT NULL DEFAULT '2024-05-01 12:00:00.25',
    account_id bigint NOT NULL,
    target_account_id bigint NOT NULL,
    uri varchar
);
CREATE TABLE blocks (LIKE follows INCLUDING DEFAULTS);
CREATE TABLE follow_requests (LIKE follows INCLUDING DEFAULTS);
CREATE TABLE follow_recommendation_mutes (LIKE follows INCLUDING DEFAULTS);
CREATE TABLE mutes (LIKE follows INCLUDING DEFAULTS, expires_at timestamp);

-- The server's own account.
INSERT INTO accounts (id, username) VALUES (-99, 'mastodon.internal');
