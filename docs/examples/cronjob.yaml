# Runs a Meltano project every hour. The image is yours: the project, with its plugins installed.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: workday
spec:
  schedule: "15 * * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  # A start that is more than a minute late is dropped, not made up when the last run ends.
  startingDeadlineSeconds: 60
  jobTemplate:
    spec:
      # The tap retries what can pass. Retrying a wrong password could lock the account.
      backoffLimit: 0
      activeDeadlineSeconds: 28800 # longer than maintenance_wait
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: meltano
              image: registry.example.com/workday-meltano:1
              command: [meltano, --environment=prod, run, tap-workday-raas, target-postgres]
              envFrom:
                # TAP_WORKDAY_RAAS_PASSWORD, TARGET_POSTGRES_SQLALCHEMY_URL, and
                # MELTANO_DATABASE_URI, so that the state outlasts the pod.
                - secretRef:
                    name: workday
              volumeMounts:
                - name: spool
                  mountPath: /tmp
          volumes:
            - name: spool # large answers wait here, encrypted, until they are checked
              emptyDir: {}
