{{- $name := include "keyjournal.name" . }}
# The console and the API. Any node answers every route.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "keyjournal.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "keyjournal.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
---
# For the library's guard, which saves a hop by asking a sink.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-sink
  labels: {{- include "keyjournal.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "keyjournal.selector" . | nindent 4 }}
    app.kubernetes.io/component: sink
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
---
# Names each pod, ready or not: nodes call each other, and are scraped, while they start.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-nodes
  labels:
    {{- include "keyjournal.labels" . | nindent 4 }}
    app.kubernetes.io/component: nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "keyjournal.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8711, targetPort: http}
