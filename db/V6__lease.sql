-- One row: which server is active. All times are the database's, so the servers' clocks do not matter.
create table lease (
    only_row   boolean primary key default true check (only_row),
    -- Grows with every term. A server starts a new one whenever it loads its state.
    epoch      bigint not null,
    holder     uuid,
    -- Where standbys reach the holder.
    host       text,
    port       integer,
    expires_at timestamptz not null
);

insert into lease (epoch, expires_at) values (0, '-infinity');

-- The first statement of every write. The lock, held to the end of the transaction, is how take_lease finds writers.
create function require_lease(writer uuid, term bigint) returns void language plpgsql as $$
begin
    perform pg_advisory_xact_lock_shared('lease'::regclass::oid::bigint);
    if not exists (select from lease where holder = writer and epoch = term) then
        raise exception 'term % of the lease is over', term using errcode = 'FED01';
    end if;
end $$;

-- Starts a term, if the lease has run out or is that of the predecessor or of the taker itself. Returns its epoch, or
-- null. When it returns, each write of an earlier term has committed or never will, even if its server is frozen.
create function take_lease(taker uuid, predecessor uuid, lasts interval, its_host text, its_port integer)
returns bigint language plpgsql set lock_timeout = '2s' as $$
declare
    term bigint;
begin
    update lease
    set epoch = epoch + 1, holder = taker, host = its_host, port = its_port, expires_at = clock_timestamp() + lasts
    where expires_at <= clock_timestamp() or holder in (taker, predecessor)
    returning epoch into term;
    if found then
        perform pg_terminate_backend(pid) from pg_locks
        where locktype = 'advisory' and mode = 'ShareLock' and classid = 0 and objid = 'lease'::regclass::oid
            and database = (select oid from pg_database where datname = current_database());
        perform pg_advisory_xact_lock('lease'::regclass::oid::bigint);
    end if;
    return term;
end $$;
