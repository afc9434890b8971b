apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: main
          livenessProbe:
            exec: {command: [sh, -c, "find /var/lib/lexiscan/pulse -mmin -2 | grep -q ."]}
            initialDelaySeconds: 180
            periodSeconds: 30
            timeoutSeconds: 10
