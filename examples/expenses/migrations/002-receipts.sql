alter table expenses add column receipt blob;

create table upload_tickets (
  token text primary key,
  expense_id integer not null references expenses,
  expires_at integer not null
);
