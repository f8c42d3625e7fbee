-- What the operator says about a member.
create table cluster (
    name           text collate "C" primary key,
    labels         jsonb not null,
    taints         jsonb not null,
    cordoned       boolean not null,
    weight         integer not null,
    scalable_nodes jsonb not null default '[]'
);

-- What the server has learned of it. Every placement writes last_picked, so this row is kept apart and small.
create table cluster_standing (
    cluster       text collate "C" primary key references cluster on delete cascade,
    uid           text,
    agent_version text,
    last_seen     timestamptz,
    silent_millis bigint not null,
    last_picked   bigint not null,
    offline       boolean not null
);

-- Written behind. The first byte of facts is the version of its format.
create table cluster_snapshot (
    cluster   text collate "C" primary key references cluster on delete cascade,
    facts     bytea not null,
    stored_at timestamptz not null
);

-- What the operator says about a namespace. One that has no row has no quota, and the weight 1.
create table namespace (
    name   text collate "C" primary key,
    quota  jsonb not null,
    weight integer not null
);

-- state is the whole workload, as JSON. The other columns repeat parts of it, to search by.
create table workload (
    id         uuid primary key,
    namespace  text collate "C" not null,
    name       text collate "C" not null,
    -- Orders all changes to all workloads, deletions included. A watch resumes from it.
    version    bigint not null,
    phase      text not null,
    clusters   text[] not null,
    labels     jsonb not null,
    -- Finished, with nothing left in any cluster. The server does not load these when it starts.
    settled    boolean not null,
    -- Where retention counts from.
    idle_since timestamptz,
    state      text not null,
    unique (namespace, name)
);

create index workload_by_version on workload (version);
create index workload_unsettled on workload (id) where not settled;
create index workload_by_idle_since on workload (idle_since) where idle_since is not null;

-- The revisions that a workload keeps.
create table workload_manifest (
    workload    uuid not null references workload on delete cascade,
    revision    integer not null,
    -- What the scheduler is told of it, as JSON. A rollback submits this again.
    content     text not null,
    -- Its objects, and the patches of its overrides, as encrypted JSON.
    documents   bytea not null,
    rollback_to integer,
    created_at  timestamptz not null default now(),
    primary key (workload, revision)
);

create table workload_event (
    workload uuid not null references workload on delete cascade,
    id       bigint generated always as identity,
    at       timestamptz not null,
    reason   text not null,
    message  text not null,
    cluster  text,
    -- The UID of a member's event, which its agent may send more than once.
    source   text,
    primary key (workload, id)
);

create unique index workload_event_by_source on workload_event (workload, source) where source is not null;

-- The last workload that was deleted under each name, so that a name's revision numbers never restart.
create table workload_tombstone (
    namespace     text collate "C" not null,
    name          text collate "C" not null,
    last_revision integer not null,
    version       bigint not null,
    primary key (namespace, name)
);

create index workload_tombstone_by_version on workload_tombstone (version);
