apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "keyjournal.name" . }}
  labels: {{- include "keyjournal.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.serviceAccount.annotations | nindent 4 }}
automountServiceAccountToken: false
