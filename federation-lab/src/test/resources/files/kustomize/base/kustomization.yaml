resources: [job.yaml]
configMapGenerator:
  - name: settings
    literals: [DEBUG=yes, MODE=0644, "FORMAT={{ .Name }}"]
