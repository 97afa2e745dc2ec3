# Generated from tap/config/schema.json by: go test ./cmd/packaging -update
#
# Add it to a project with: meltano add --from-ref meltano-plugin.yml tap-workday-raas
# Meltano then runs the tap-workday-raas on PATH. To have it install the tap
# instead, give the plugin a pip_url: the path of a wheel, or a git URL.
name: tap-workday-raas
namespace: tap_workday_raas
variant: go
label: Workday RaaS
description: Workday custom reports (Reports as a Service)
quality: unknown
executable: tap-workday-raas
capabilities:
  - catalog
  - discover
  - state
  - about
  - activate-version
  - batch
  - structured-logging
settings_group_validation: [[reports, username, password], [reports, client_id, client_secret, refresh_token], [reports, client_id, isu, private_key], [reports]]
settings:
  - name: username
    label: Workday user name
    description: The integration system user, for Basic authentication.
    kind: string
  - name: password
    label: Workday password
    description: That user's password, used exactly as typed.
    kind: string
    sensitive: true
  - name: client_id
    label: Client ID
    description: The API client's ID, for either OAuth grant.
    kind: string
  - name: client_secret
    label: Client secret
    description: The API client's secret, for the refresh-token grant.
    kind: string
    sensitive: true
  - name: refresh_token
    label: Refresh token
    description: From Manage Refresh Tokens for Integrations, for the refresh-token grant.
    kind: string
    sensitive: true
  - name: isu
    label: Integration user (JWT)
    description: The integration system user that the JWT bearer grant signs in as.
    kind: string
  - name: private_key
    label: Private key (JWT)
    description: The RSA key in PEM form whose certificate is on the API client, for the JWT bearer grant.
    kind: string
    sensitive: true
  - name: auth_method
    label: Login method
    description: Needed only when the keys of several methods are given. client_credentials is another word for basic.
    kind: options
    options:
      - label: basic
        value: basic
      - label: authorization_code
        value: authorization_code
      - label: jwt_bearer
        value: jwt_bearer
      - label: client_credentials
        value: client_credentials
  - name: token_endpoint
    label: Token endpoint
    description: Where OAuth tokens come from. If unset, it is built from hostname and tenant.
    kind: string
  - name: hostname
    label: Workday host
    description: The host of relative report URLs and of the token endpoint, and with Basic of every report. It may have a port. If unset, the host of the report URL.
    kind: string
  - name: tenant
    label: Tenant
    description: The tenant of every report and of the token endpoint. If unset, the tenant in the report URL.
    kind: string
  - name: token_file
    label: Token file
    description: Where a rotated refresh token is kept. If unset, the config file. Airbyte needs none.
    kind: string
  - name: reports
    label: Reports
    description: One entry for each stream. Outside Airbyte, the list may also be given as a JSON string. To keep a password or key out of meltano.yml, put it in report_defaults, or write it as $VARIABLE.
    kind: array
  - name: report_defaults
    label: Defaults for every report
    description: Any of a report's settings but its URL and name, for each report that does not give its own.
    kind: object
  - name: report_defaults.control.credentials.password
    label: 'Default: Control password'
    description: That user's password, used exactly as typed.
    kind: string
    sensitive: true
  - name: report_defaults.control.credentials.client_secret
    label: 'Default: Control client secret'
    description: The API client's secret, for the refresh-token grant.
    kind: string
    sensitive: true
  - name: report_defaults.control.credentials.refresh_token
    label: 'Default: Control refresh token'
    description: From Manage Refresh Tokens for Integrations, for the refresh-token grant.
    kind: string
    sensitive: true
  - name: report_defaults.control.credentials.private_key
    label: 'Default: Control private key (JWT)'
    description: The RSA key in PEM form whose certificate is on the API client, for the JWT bearer grant.
    kind: string
    sensitive: true
  - name: report_defaults.files.password
    label: 'Default: SSH password'
    description: Its password, used exactly as typed.
    kind: string
    sensitive: true
  - name: report_defaults.files.private_key
    label: 'Default: SSH private key'
    description: Its key in OpenSSH or PEM form, in place of a password.
    kind: string
    sensitive: true
  - name: report_defaults.files.passphrase
    label: 'Default: SSH key passphrase'
    description: Unlocks private_key.
    kind: string
    sensitive: true
  - name: report_defaults.files.pgp_private_key
    label: 'Default: PGP private key'
    description: The armoured key that decrypts the files.
    kind: string
    sensitive: true
  - name: report_defaults.files.pgp_passphrase
    label: 'Default: PGP passphrase'
    description: Unlocks pgp_private_key.
    kind: string
    sensitive: true
  - name: start_date
    label: Start date
    description: Where the range starts for reports with date prompts. If unset, they are read from the beginning.
    kind: string
  - name: end_date
    label: End date
    description: Where that range ends. A date includes its whole day. If unset, a whole read has no end.
    kind: string
  - name: timezone
    label: Time zone
    description: The zone of date prompts, and of times with no offset in the config or in a file.
    kind: string
    value: America/Los_Angeles
  - name: resync_id
    label: Resync ID
    description: 'Any new text causes one resync: every report is read whole, and accepted as it is.'
    kind: string
  - name: environment
    label: Environment
    description: This environment's name, which a file drop can require. If unset, MELTANO_ENVIRONMENT.
    kind: string
  - name: schema_changes
    label: New columns
    description: add sends new columns, block holds them back until add_columns names them, and fail stops the report. If unset, add, but block for a stream with anything deselected, excluded or hashed.
    kind: options
    options:
      - label: add
        value: add
      - label: block
        value: block
      - label: fail
        value: fail
  - name: hash_key
    label: Hash key
    description: The key of hash_columns and of the change store, used exactly as typed. A new key changes every hash.
    kind: string
    sensitive: true
  - name: change_store
    label: Change store
    description: 'Where reports with send: changes remember what they have sent. It must outlast each run, and each pipeline needs its own.'
    kind: object
  - name: change_store.url
    label: Change store folder or bucket
    description: A folder, or s3://bucket/prefix. Airbyte keeps no disk, so it needs a bucket.
    kind: string
  - name: change_store.endpoint
    label: S3 endpoint
    description: The address of an S3-compatible server. If unset, AWS_ENDPOINT_URL or Amazon S3.
    kind: string
  - name: change_store.region
    label: S3 region
    description: If unset, AWS_REGION, or the server is asked.
    kind: string
  - name: change_store.access_key_id
    label: S3 access key ID
    description: If unset, AWS_ACCESS_KEY_ID, with AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN.
    kind: string
    sensitive: true
  - name: change_store.secret_access_key
    label: S3 secret access key
    description: The secret of that access key.
    kind: string
    sensitive: true
  - name: change_store.use_role
    label: Use this machine's AWS role
    description: Sign in with the role of the instance, task or pod, in place of keys.
    kind: boolean
  - name: column_names
    label: Column names
    description: Keep Workday's XML aliases, or write them in snake case.
    kind: options
    options:
      - label: as_is
        value: as_is
      - label: snake_case
        value: snake_case
    value: as_is
  - name: decimals
    label: Decimals
    description: Choose string to keep every digit in targets that turn JSON numbers into floats.
    kind: options
    options:
      - label: number
        value: number
      - label: string
        value: string
    value: number
  - name: dates
    label: Dates
    description: date_time sends dates as midnight UTC, as the Python tap types them.
    kind: options
    options:
      - label: date
        value: date
      - label: date_time
        value: date_time
    value: date
  - name: timestamps
    label: Timestamps
    description: as_sent keeps Workday's own offset.
    kind: options
    options:
      - label: utc
        value: utc
      - label: as_sent
        value: as_sent
    value: utc
  - name: activate_version
    label: Activate versions
    description: Send Singer's ACTIVATE_VERSION after a whole read, so that the target drops rows that are gone.
    kind: boolean
    value: true
  - name: audit_stream
    label: Audit stream
    description: Send the stream _sync_runs, and _run_id on every row.
    kind: boolean
    value: false
  - name: batch_config
    label: Batch files
    description: Send rows in files that Singer's BATCH messages name, in place of RECORD messages. The target must support BATCH. It has no meaning in Airbyte.
    kind: object
  - name: batch_config.storage.root
    label: Batch folder
    description: A folder that both the tap and the target can reach, as a path or a file:// URL. It is made if it is missing.
    kind: string
  - name: batch_config.storage.prefix
    label: Batch file prefix
    description: What each file's name starts with.
    kind: string
  - name: batch_config.encoding.format
    label: Batch format
    description: One JSON object on each line.
    kind: options
    options:
      - label: jsonl
        value: jsonl
  - name: batch_config.encoding.compression
    label: Batch compression
    description: Each file is compressed.
    kind: options
    options:
      - label: gzip
        value: gzip
  - name: batch_config.batch_size
    label: Batch size
    description: The most rows in one file. If unset, 10,000.
    kind: integer
  - name: concurrency
    label: Concurrency
    description: The most requests at the tenant at once, over all reports.
    kind: integer
    value: 8
  - name: request_timeout
    label: Request timeout
    description: How long to wait for the first byte of an answer.
    kind: string
    value: 2h
  - name: idle_timeout
    label: Idle timeout
    description: How long to wait between bytes.
    kind: string
    value: 10m
  - name: retry_for
    label: Retry for
    description: How long temporary failures are retried, from the first one. 0 turns retries off.
    kind: string
    value: 15m
  - name: maintenance_wait
    label: Maintenance wait
    description: How long to wait for the end of Workday's maintenance.
    kind: string
    value: 6h
  - name: ca_file
    label: Certificate authorities
    description: The path of a PEM file of extra certificate authorities to trust.
    kind: string
  - name: verbosity
    label: Verbosity
    description: 'How much is logged: only warnings and errors, one line for each report, or every step. --quiet and --verbose override it.'
    kind: options
    options:
      - label: quiet
        value: quiet
      - label: normal
        value: normal
      - label: verbose
        value: verbose
    value: normal
