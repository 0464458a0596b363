{{- if .Values.serviceMonitor.enabled }}
{{- $token := .Values.serviceMonitor.token | default .Values.secrets.readTokens }}
{{- if not $token }}
{{- fail "Prometheus needs a read token: set secrets.readTokens" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "keyjournal.name" . }}
  labels:
    {{- include "keyjournal.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "keyjournal.selector" . | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [nodes, proxy]}
  endpoints:
    - port: http
      path: /metrics
      scheme: {{ include "keyjournal.scheme" . }}
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ quote $token.name }}, key: {{ quote $token.key }}}
      {{- if .Values.tls.secretName }}
      tlsConfig:
        serverName: {{ include "keyjournal.host" . }}
        {{- with .Values.tls.caKey }}
        ca:
          secret: {name: {{ quote $.Values.tls.secretName }}, key: {{ quote . }}}
        {{- end }}
      {{- end }}
{{- end }}
