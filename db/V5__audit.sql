-- Who changed what. Rows are only added, and deleted by age. Every submission adds one, so there are few indexes.
create table audit_entry (
    id        bigint generated always as identity primary key,
    time      timestamptz not null,
    subject   text not null,
    role      text,
    address   text,
    method    text not null,
    path      text not null,
    namespace text,
    name      text,
    outcome   text not null,
    status    integer
);

create index audit_entry_by_time on audit_entry (time);
