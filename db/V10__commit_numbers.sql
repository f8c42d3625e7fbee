-- The numbers of the commits that this database has: one range for each time that a server loaded it and committed.
-- An agent that has heard a number outside all of them proves that the database was restored.
create table commit_range (
    first_commit bigint primary key,
    last_commit  bigint not null,
    -- Whether a restore was noticed during this range. That accounts for every number that is missing before it.
    restored     boolean not null
);

-- The first statement of a numbered commit, in place of require_lease. It also fails if the database has lost the
-- server's previous commit, as a promoted asynchronous replica may have while its copy of the lease still looks right.
create function number_commit(writer uuid, term bigint, previous bigint, range_start bigint, number bigint, noticed boolean)
returns void language plpgsql as $$
begin
    perform require_lease(writer, term);
    if previous <> coalesce((select last_commit from commit_range order by first_commit desc limit 1), 0) then
        raise exception 'the last commit of this database is not %, which the server made or loaded', previous;
    end if;
    insert into commit_range values (range_start, number, noticed)
    on conflict (first_commit) do update set last_commit = number, restored = noticed;
end $$;

-- Without the system identifier, which pg_upgrade changes. It keeps both of these, and a dump does not.
create or replace function database_identity() returns text language sql stable as $$
    select (select oid from pg_database where datname = current_database()) || '/' || 'workload'::regclass::oid
$$;

update origin set identity = substring(identity from position('/' in identity) + 1);
