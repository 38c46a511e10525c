"""Run by Alembic, on the connection that `upgrade` gives it."""

from alembic import context

from onbar.store.schema import FORMAT_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=FORMAT_TABLE)
context.run_migrations()
