apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-gpu
  labels: {app: worker-gpu, role: background}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: worker-gpu}
  template:
    metadata:
      labels: {app: worker-gpu, role: background}
    spec:
      containers:
        - name: main
          image: lexiscan-gpu
          args: [lexiscan, worker, --gpu]
          resources:
            requests: {cpu: 1, memory: 8Gi}
            limits: {nvidia.com/gpu: 1}
