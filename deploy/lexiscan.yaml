apiVersion: apps/v1
kind: Deployment
metadata:
  name: site
  labels: {app: site, role: site}
spec:
  selector:
    matchLabels: {app: site}
  template:
    metadata:
      labels: {app: site, role: site}
    spec:
      containers:
        - name: main
          image: lexiscan
          args: [lexiscan, service, site, --host, 0.0.0.0, --port, "8000"]
          readinessProbe:
            exec: {command: [curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8000/healthz"]}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata: {name: site}
spec:
  selector: {app: site}
  ports: [{port: 8000}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scheduler
  labels: {app: scheduler, role: background}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: scheduler}
  template:
    metadata:
      labels: {app: scheduler, role: background}
    spec:
      containers:
        - name: main
          image: lexiscan
          args: [lexiscan, service, scheduler]
          resources:
            requests: {cpu: 50m, memory: 192Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-quick
  labels: {app: worker-quick, role: background}
spec:
  selector:
    matchLabels: {app: worker-quick}
  template:
    metadata:
      labels: {app: worker-quick, role: background}
    spec:
      containers:
        - name: main
          image: lexiscan
          args: [lexiscan, worker, --queue, quick, --jobs, "2"]
          resources:
            requests: {cpu: 250m, memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-read
  labels: {app: worker-read, role: background}
spec:
  selector:
    matchLabels: {app: worker-read}
  template:
    metadata:
      labels: {app: worker-read, role: background}
    spec:
      containers:
        - name: main
          image: lexiscan
          args: [lexiscan, worker, --queue, read, --queue, scan, --jobs, "2"]
          resources:
            requests: {cpu: 1, memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-train
  labels: {app: worker-train, role: background}
spec:
  selector:
    matchLabels: {app: worker-train}
  template:
    metadata:
      labels: {app: worker-train, role: background}
    spec:
      containers:
        - name: main
          image: lexiscan
          args: [lexiscan, worker, --queue, train]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-transformer
  labels: {app: worker-transformer, role: background}
spec:
  selector:
    matchLabels: {app: worker-transformer}
  template:
    metadata:
      labels: {app: worker-transformer, role: background}
    spec:
      containers:
        - name: main
          image: lexiscan
          args: [lexiscan, worker, --queue, transformer]
          resources:
            requests: {cpu: 250m, memory: 4Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: label-studio
  labels: {app: label-studio, role: server}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: label-studio}
  template:
    metadata:
      labels: {app: label-studio, role: server}
    spec:
      securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}
      containers:
        - name: main
          image: lexiscan
          args: [lexiscan, service, label-studio, --host, 0.0.0.0, --port, "8080"]
          env:
            - {name: LEXISCAN_STUDIO_URL, value: "http://label-studio:8080"}
            - name: LEXISCAN_STUDIO_SECRET
              valueFrom: {secretKeyRef: {name: lexiscan, key: LEXISCAN_STUDIO_SECRET}}
          volumeMounts: [{name: data, mountPath: /var/lib/lexiscan}]
          readinessProbe:
            exec: {command: [curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8080/health"]}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 500m, memory: 512Mi}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: label-studio}}
---
apiVersion: v1
kind: Service
metadata: {name: label-studio}
spec:
  selector: {app: label-studio}
  ports: [{port: 8080}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: label-studio}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
