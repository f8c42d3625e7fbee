-- Differs in a database that was restored from a dump, whether into the same PostgreSQL or another.
create function database_identity() returns text language sql stable as $$
    select (select system_identifier from pg_control_system()) || '/'
        || (select oid from pg_database where datname = current_database()) || '/'
        || 'workload'::regclass::oid
$$;

-- One row: where the server last wrote. If it differs or is missing, the database may be older than the members.
create table origin (
    identity text not null
);

insert into origin values (database_identity());
