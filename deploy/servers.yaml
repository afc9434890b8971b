apiVersion: apps/v1
kind: Deployment
metadata:
  name: database
  labels: {app: database, role: server}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: database}
  template:
    metadata:
      labels: {app: database, role: server}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: main
          image: postgres:15-bookworm
          args:
            - postgres
            - --listen_addresses=0.0.0.0
            - --port=5432
            - --max_connections=200
            - --log_error_verbosity=terse
            - --log_min_error_statement=panic
            - --log_parameter_max_length=0
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/cluster}
            - {name: POSTGRES_USER, value: lexiscan}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: lexiscan, key: DATABASE_PASSWORD}}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: shared-memory, mountPath: /dev/shm}
          readinessProbe:
            exec: {command: [pg_isready, --host, 127.0.0.1, --port, "5432", --username, lexiscan]}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 500m, memory: 1Gi}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: database}}
        - {name: socket, emptyDir: {}}
        - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: database}
spec:
  selector: {app: database}
  ports: [{port: 5432}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: database}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: broker
  labels: {app: broker, role: server}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: broker}
  template:
    metadata:
      labels: {app: broker, role: server}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: main
          image: redis:8-bookworm
          args: [sh, -c, 'exec redis-server --bind 0.0.0.0 --port 6379 --save "" --requirepass "$REDISCLI_AUTH"']
          env:
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: lexiscan, key: BROKER_PASSWORD}}
          readinessProbe:
            exec: {command: [sh, -c, "redis-cli -h 127.0.0.1 -p 6379 ping | grep -q PONG"]}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 50m, memory: 64Mi}
---
apiVersion: v1
kind: Service
metadata: {name: broker}
spec:
  selector: {app: broker}
  ports: [{port: 6379}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storage
  labels: {app: storage, role: server}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: storage}
  template:
    metadata:
      labels: {app: storage, role: server}
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      containers:
        - name: main
          image: chrislusf/seaweedfs:4.09
          command: [weed]
          args:
            - -logtostderr=true
            - server
            - -dir=/data
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -master.port=9333
            - -master.telemetry=false
            - -master.peers=none
            - -master.volumeSizeLimitMB=1024
            - -volume.port=9340
            - -volume.max=1000
            - -volume.minFreeSpace=100MiB
            - -volume.preStopSeconds=0
            - -filer.port=8888
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port=8333
            - -s3.port.iceberg=0
            - -s3.iam=false
          env:
            - name: AWS_ACCESS_KEY_ID
              valueFrom: {secretKeyRef: {name: lexiscan, key: LEXISCAN_S3_ACCESS_KEY}}
            - name: AWS_SECRET_ACCESS_KEY
              valueFrom: {secretKeyRef: {name: lexiscan, key: LEXISCAN_S3_SECRET_KEY}}
            # These shut the gRPC port: see compose.yml.
            - {name: WEED_GRPC_CA, value: /dev/null}
            - {name: WEED_GRPC_S3_CERT, value: /dev/null}
            - {name: WEED_GRPC_S3_KEY, value: /dev/null}
          volumeMounts: [{name: data, mountPath: /data}]
          readinessProbe:
            exec: {command: [curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8333/healthz"]}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 100m, memory: 256Mi}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: storage}}
---
apiVersion: v1
kind: Service
metadata: {name: storage}
spec:
  selector: {app: storage}
  ports: [{port: 8333}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: storage}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 50Gi}
