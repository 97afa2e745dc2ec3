# MeltanoLabs' PostgreSQL loader, defined here so that adding it needs no Hub:
#   meltano add --from-ref target-postgres.yml target-postgres
name: target-postgres
namespace: target_postgres
variant: meltanolabs
pip_url: meltanolabs-target-postgres==0.8.1
capabilities: [about, activate-version, hard-delete, structured-logging]
settings:
  - name: sqlalchemy_url
    description: What the URL leaves out comes from PGHOST, PGUSER and the like, as for psql.
    kind: string
    sensitive: true
    value: postgresql+psycopg://
  - name: default_target_schema
    kind: string
    value: workday
  - name: hard_delete
    description: Delete the rows that a snapshot lacks. If off, they get a _sdc_deleted_at.
    kind: boolean
    value: false
