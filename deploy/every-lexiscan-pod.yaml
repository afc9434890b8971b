apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}
      containers:
        - name: main
          envFrom:
            - configMapRef: {name: lexiscan}
            - secretRef: {name: lexiscan}
          env:
            - {name: LEXISCAN_DATABASE_URL, value: "postgresql://lexiscan:$(DATABASE_PASSWORD)@database:5432/lexiscan"}
            - {name: LEXISCAN_BROKER_URL, value: "redis://:$(BROKER_PASSWORD)@broker:6379/0"}
          volumeMounts: [{name: scratch, mountPath: /var/lib/lexiscan}]
      volumes: [{name: scratch, emptyDir: {}}]
