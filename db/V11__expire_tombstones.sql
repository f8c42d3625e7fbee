-- A tombstone is kept for federation.retention. For those that are there already, that time starts now.
alter table workload_tombstone add column deleted_at timestamptz not null default now();

create index workload_tombstone_by_deleted_at on workload_tombstone (deleted_at);

-- One of 2^20 slots, by the first 20 bits of the name's SHA-256.
create function name_slot(namespace text, name text) returns integer language sql stable as $$
    select ('x' || encode(substr(sha256(convert_to(namespace || '/' || name, 'UTF8')), 1, 3), 'hex'))::bit(20)::integer
$$;

-- The highest revision among the expired tombstones of each slot. A name with no workload and no tombstone goes on from
-- its slot's, so it never gets a number twice, and the table stays bounded however many names are used.
create table expired_revision (
    slot          integer primary key,
    last_revision integer not null
);

-- One row: the highest version of an expired tombstone. A watch that resumes from before it could miss a deletion.
create table expired_version (
    only_row boolean primary key default true check (only_row),
    version  bigint not null
);

insert into expired_version (version) values (0);
