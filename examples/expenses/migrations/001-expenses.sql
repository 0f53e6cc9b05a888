create table expenses (
  id integer primary key,
  charge_id text not null unique,
  merchant text not null,
  cents integer not null
);
