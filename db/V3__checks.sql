-- The checks that admins define. Their outcomes are part of each workload's state.
create table check_definition (
    namespace text collate "C" not null,
    name      text collate "C" not null,
    type      text not null,
    required  boolean not null,
    -- New whenever type or settings change. An outcome counts only for the edition that gave it.
    edition   uuid not null,
    digest    text not null,
    -- An encrypted JSON object.
    settings  bytea not null,
    primary key (namespace, name)
);
