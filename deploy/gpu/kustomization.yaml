apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [worker.yaml]
replicas:
  - {name: worker-transformer, count: 0}
