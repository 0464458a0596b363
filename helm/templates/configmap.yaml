apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "keyjournal.name" . }}
  labels: {{- include "keyjournal.labels" . | nindent 4 }}
data:
  keyjournal.yaml: |
    {{- include "keyjournal.config" . | nindent 4 }}
