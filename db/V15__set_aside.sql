-- Why the server has set the workload aside. While this is not null, phase is Unknown and state is not written.
alter table workload add column set_aside text;

-- A restore was noticed while the workload was set aside, so it must be held when it is loaded again.
alter table workload add column missed_restore boolean not null default false;

create index workload_set_aside on workload (id) where set_aside is not null;
