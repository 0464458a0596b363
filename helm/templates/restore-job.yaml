{{- $restore := .Values.restore }}
{{- if $restore.run }}
{{- $token := $restore.token | default .Values.secrets.adminTokens }}
{{- $ownAuthority := and .Values.tls.secretName .Values.tls.caKey }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "keyjournal.name" . }}-restore-{{ $restore.run }}
  labels: {{- include "keyjournal.labels" . | nindent 4 }}
spec:
  # The service carries the restore through its own restarts, and a refusal needs a person.
  backoffLimit: 0
  template:
    metadata:
      labels:
        # Not the nodes' name, which would put this pod behind their Services.
        app.kubernetes.io/name: {{ .Chart.Name }}-restore
        app.kubernetes.io/instance: {{ .Release.Name | quote }}
    spec:
      {{- include "keyjournal.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "keyjournal.container" . | nindent 10 }}
          args:
            - restore
            - --url={{ include "keyjournal.url" . }}
            - {{ print "--pool=" .Values.pool | quote }}
            - --token-file=/etc/keyjournal/secrets/token
            {{- if $ownAuthority }}
            - --ca-file=/etc/keyjournal/secrets/ca.crt
            {{- end }}
            {{- range $option := list "snapshot" "ignorePurge" }}
            {{- with get $restore $option }}
            - {{ printf "--%s=%s" (kebabcase $option) . | quote }}
            {{- end }}
            {{- end }}
            {{- range $option, $values := dict "server" $restore.servers "match" $restore.match "exclude" $restore.exclude }}
            {{- range $values }}
            - {{ printf "--%s=%s" $option . | replace "$" "$$" | quote }}
            {{- end }}
            {{- end }}
            {{- range $old, $new := $restore.map }}
            - {{ printf "--map=%s=%s" $old $new | quote }}
            {{- end }}
            {{- range $option := list "acceptGaps" "includeUnjournaled" "asTaken" "dryRun" }}
            {{- if get $restore $option }}
            - --{{ kebabcase $option }}
            {{- end }}
            {{- end }}
          resources: {{- toYaml $restore.resources | nindent 12 }}
          volumeMounts:
            - {name: secrets, mountPath: /etc/keyjournal/secrets, readOnly: true}
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret:
                  name: {{ quote $token.name }}
                  items: [{key: {{ quote $token.key }}, path: token}]
              {{- if $ownAuthority }}
              - secret:
                  name: {{ quote .Values.tls.secretName }}
                  items: [{key: {{ quote .Values.tls.caKey }}, path: ca.crt}]
              {{- end }}
{{- end }}
