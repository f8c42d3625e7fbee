-- The log of a workload's latest run. Lines and bytes are counted over all its runs, so a reader's place never repeats.
create table workload_log (
    workload   uuid primary key references workload on delete cascade,
    -- The latest that has written to it.
    revision   integer not null,
    -- Whether this run's lines may come from several clusters.
    spread     boolean not null,
    -- Grows each time that a collector starts, so that an earlier one of its attempt can write no more.
    epoch      bigint not null,
    -- The attempts that write to it, and whether each has done, as JSON.
    parts      text not null,
    -- How many lines there were before this run, before the first that is kept, and in all.
    run_line   bigint not null,
    first_line bigint not null,
    end_line   bigint not null,
    end_byte   bigint not null
);

-- Lines of one container, encrypted. end_line and end_byte are the log's, just after them.
create table workload_log_chunk (
    workload  uuid not null references workload_log on delete cascade,
    end_line  bigint not null,
    end_byte  bigint not null,
    lines     integer not null,
    cluster   text not null,
    pod       text not null,
    container text not null,
    content   bytea not null,
    primary key (workload, end_line)
);

-- Encrypted bytes do not compress.
alter table workload_log_chunk alter column content set storage external;

-- Where the agent is to go on with each container, as JSON.
create table workload_log_position (
    workload  uuid not null references workload_log on delete cascade,
    attempt   integer not null,
    pod_uid   text not null,
    container text not null,
    place     text not null,
    primary key (workload, attempt, pod_uid, container)
);
