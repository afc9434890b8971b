apiVersion: v1
kind: Namespace
metadata:
  name: lexiscan
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
# Only LexiScan's own pods reach the servers behind it, and nothing reaches a worker.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: servers}
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: role, operator: In, values: [site, background]}]
      ports: [{port: 5432}, {port: 6379}, {port: 8080}, {port: 8333}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: site}
spec:
  podSelector:
    matchLabels: {app: site}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8000}]
