# The services of compose.yml, for Kubernetes. docs/deployment.md is the manual.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lexiscan

images:
  - {name: lexiscan, newName: registry.example.com/lexiscan, newTag: 0.2.0}
  - {name: lexiscan-gpu, newName: registry.example.com/lexiscan-gpu, newTag: 0.2.0}

# [gpu] trains on a GPU.
components: []

resources: [network.yaml, servers.yaml, lexiscan.yaml]

# Made by `bin/secrets deploy/.env`. Any other LEXISCAN_ setting goes there too.
secretGenerator:
  - {name: lexiscan, envs: [.env]}

configMapGenerator:
  - name: lexiscan
    literals:
      - LEXISCAN_STUDIO_URL=http://label-studio:8080
      - LEXISCAN_S3_URL=http://storage:8333
      - LEXISCAN_S3_BUCKET=lexiscan

patches:
  - {path: every-pod.yaml, target: {kind: Deployment}}
  - {path: every-lexiscan-pod.yaml, target: {kind: Deployment, labelSelector: "role in (site, background)"}}
  - {path: every-background-pod.yaml, target: {kind: Deployment, labelSelector: role=background}}
