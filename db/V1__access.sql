-- One row. Members mark their objects with this id, which tells ours from another federation's.
create table federation_identity (
    only_row boolean primary key default true check (only_row),
    id       uuid not null
);

insert into federation_identity (id) values (gen_random_uuid());

-- Keys for stored data, each encrypted with federation.encryption-key.
create table data_key (
    purpose    text not null,
    generation integer not null,
    wrapped    bytea not null,
    created_at timestamptz not null default now(),
    primary key (purpose, generation)
);

-- Revoking a token deletes its row.
create table token (
    id          text collate "C" primary key,
    secret_hash text not null unique,
    role        text not null,
    namespaces  text[] not null,
    cluster     text,
    created_at  timestamptz not null,
    expires_at  timestamptz
);
