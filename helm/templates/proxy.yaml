{{- if (.Values.proxy).enabled }}
{{- $name := print (include "keyjournal.name" .) "-proxy" }}
{{- $selector := include "keyjournal.proxy.selector" . }}
{{- $config := include "keyjournal.proxy.config" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "keyjournal.labels" . | nindent 4 }}
data:
  keyjournal.yaml: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "keyjournal.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.proxy.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $selector | nindent 8 }}
        {{- with .Values.pods.labels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/config: {{ sha256sum $config | quote }}
        {{- with .Values.pods.annotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "keyjournal.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: 60
      affinity: {{- include "keyjournal.affinity" (dict "root" . "selector" $selector) | nindent 8 }}
      containers:
        - {{- include "keyjournal.container" . | nindent 10 }}
          args:
            - proxy
            - --config=/etc/keyjournal/config/keyjournal.yaml
            - --metrics-port=8711
            {{- if .Values.guard.match }}
            - --url={{ include "keyjournal.scheme" . }}://{{ include "keyjournal.name" . }}-sink.{{ .Release.Namespace }}.svc:{{ .Values.service.port }}
            - --token-file=/etc/keyjournal/secrets/appTokens
            {{- if and .Values.tls.secretName .Values.tls.caKey }}
            - --ca-file=/etc/keyjournal/tls/{{ .Values.tls.caKey }}
            {{- end }}
            {{- end }}
          {{- with .Values.proxy.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8711}
            - {name: memcached, containerPort: 11211}
          {{- include "keyjournal.probes" . | nindent 10 }}
          lifecycle:
            # The Service sends new connections here for a moment after the pod is told to stop.
            preStop: {exec: {command: [sleep, "5"]}}
          resources: {{- toYaml .Values.proxy.resources | nindent 12 }}
          volumeMounts: {{- include "keyjournal.mounts" . | nindent 12 }}
      volumes: {{- include "keyjournal.volumes" (dict "root" . "configMap" $name "secrets" (include "keyjournal.proxy.secrets" . | fromYaml)) | nindent 8 }}
---
# Port 11211 stands for the whole pool, and each further one for one server.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels:
    {{- include "keyjournal.labels" . | nindent 4 }}
    app.kubernetes.io/component: proxy
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
    - {name: memcached, port: 11211}
    {{- range $port, $_ := include "keyjournal.proxy.ports" . | fromYaml }}
    - {name: server-{{ $port }}, port: {{ $port }}}
    {{- end }}
    - {name: http, port: 8711, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "keyjournal.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.proxy.maxUnavailable }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
{{- end }}
