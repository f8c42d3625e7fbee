-- One row: the format of workload.state and workload_manifest.content, but for the workloads that are listed below.
-- 0 is that of release 0.1.0. The active server raises it, since an older server may be active while this script runs.
create table state_format (
    only_row boolean primary key default true check (only_row),
    version  integer not null
);

insert into state_format (version) values (0);

-- The workloads whose rows are still to be rewritten in that format.
create table workload_to_migrate (
    id      uuid primary key references workload on delete cascade,
    -- Why the last try failed.
    failure text
);

-- The newest format that a holder has known. A server that knows only older ones never holds the lease again.
alter table lease add column state_format integer not null default 0;

alter function take_lease(uuid, uuid, interval, text, integer) rename to start_term;

-- Starts a term as start_term does, unless a server of a newer format has held the lease. The row's lock keeps the
-- format from changing between the check and the start.
create function take_lease(taker uuid, predecessor uuid, lasts interval, its_host text, its_port integer, its_format integer)
returns bigint language plpgsql set lock_timeout = '2s' as $$
declare
    term bigint;
begin
    perform from lease where state_format <= its_format for update;
    if found then
        term := start_term(taker, predecessor, lasts, its_host, its_port);
    end if;
    if term is not null then
        update lease set state_format = its_format;
    end if;
    return term;
end $$;

-- What a server of release 0.1.0 calls.
create function take_lease(taker uuid, predecessor uuid, lasts interval, its_host text, its_port integer)
returns bigint language sql as $$
    select take_lease(taker, predecessor, lasts, its_host, its_port, 0)
$$;
