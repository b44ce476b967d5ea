# A nightly fuzz campaign as an Indexed Job: indexes 0 to 7 are shards, and index 8 merges them.
# The Job completes if all shards ran and found nothing. To start one now:
#   kubectl create job --from=cronjob/retick retick-now
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: retick
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: retick
spec:
  schedule: "0 1 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 9 # SHARDS + 1
      parallelism: 8
      activeDeadlineSeconds: 28800
      backoffLimitPerIndex: 2
      podFailurePolicy:
        rules:
          # An evicted pod is started again, and that is not counted against its index.
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget}]
          # Only the merge exits with 1. That is the verdict, and trying again would not change it.
          - action: FailJob
            onExitCodes: {operator: In, values: [1]}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext: {runAsNonRoot: true, fsGroup: 65534}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: retick}
          containers:
            - name: retick
              image: retick # built from the Containerfile beside this
              resources:
                requests: {cpu: "2", memory: 1Gi}
                limits: {cpu: "2", memory: 2Gi}
              volumeMounts:
                - {name: data, mountPath: /data}
              env:
                - {name: SHARDS, value: "8"}
                - {name: CASES, value: "2000000"} # over all shards
                - {name: POOL, value: /data/pool} # carried from night to night; empty for no steering
                - {name: NIGHTS, value: /data/nights}
                - {name: PATIENCE, value: "10800"} # the seconds for which the merge waits for the last shard
                - name: JOB
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}
              command: [sh, -euc]
              args:
                - |
                  night=$NIGHTS/$JOB
                  shard=$((JOB_COMPLETION_INDEX + 1))
                  mkdir -p "$night"
                  if [ "$shard" -le "$SHARDS" ]; then
                    # All pods of a job share a seed, and each night has a new one.
                    seed=$(echo "$JOB" | cksum | cut -d ' ' -f 1)
                    exec retick fuzz --seed "$seed" --cases "$CASES" --shard "$shard/$SHARDS" ${POOL:+--pool "$POOL"} \
                      --result "$night/$shard.json" --out "$night/shard-$shard" --exit-zero
                  fi
                  # merge exits with 2 while a shard is missing or unfinished.
                  deadline=$(($(date +%s) + PATIENCE))
                  until retick merge "$night"/*.json >/dev/null 2>&1 || [ $? -ne 2 ] || [ "$(date +%s)" -ge "$deadline" ]; do
                    sleep 5
                  done
                  retick merge "$night"/*.json --out "$night/findings" --report "$night/report" || exit 1
