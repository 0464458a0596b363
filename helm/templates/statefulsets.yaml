{{- $name := include "keyjournal.name" . }}
{{- $scheme := include "keyjournal.scheme" . | upper }}
{{- range $role := list "index" "sink" }}
{{- $own := get $.Values $role }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-{{ $role }}
  labels:
    {{- include "keyjournal.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
spec:
  serviceName: {{ $name }}-nodes
  replicas: {{ $own.replicas }}
  # An index node may need the others before it is ready, so none waits for another to start.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "keyjournal.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels:
        {{- include "keyjournal.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
        {{- with $.Values.pods.labels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/config: {{ include "keyjournal.config" $ | sha256sum | quote }}
        {{- with $.Values.pods.annotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "keyjournal.pod" $ | nindent 6 }}
      terminationGracePeriodSeconds: 60
      affinity:
        {{- with $.Values.pods.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "keyjournal.selector" $ | nindent 20 }}
                    app.kubernetes.io/component: {{ $role }}
        {{- end }}
      containers:
        - {{- include "keyjournal.container" $ | nindent 10 }}
          args: [serve, --role={{ $role }}, --config=/etc/keyjournal/config/keyjournal.yaml]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: KEYJOURNAL_HTTP_ADVERTISED_HOST
              value: $(POD_NAME).{{ $name }}-nodes.{{ $.Release.Namespace }}.svc
            # Not in the file, which pods of 0.1.0 read too during an upgrade.
            - name: KEYJOURNAL_HTTP_PEERS
              value: "*.{{ $name }}-nodes.{{ $.Release.Namespace }}.svc:8711"
            {{- with $.Values.pods.env }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- with $.Values.pods.envFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8711}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml $own.resources | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/keyjournal}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/keyjournal/config, readOnly: true}
            - {name: secrets, mountPath: /etc/keyjournal/secrets, readOnly: true}
            {{- if $.Values.tls.secretName }}
            - {name: tls, mountPath: /etc/keyjournal/tls, readOnly: true}
            {{- end }}
            {{- with $.Values.pods.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: config, configMap: {name: {{ $name }}}}
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- range $file, $secret := $.Values.secrets }}
              {{- if $secret }}
              - secret:
                  name: {{ quote $secret.name }}
                  items: [{key: {{ quote $secret.key }}, path: {{ $file }}}]
              {{- end }}
              {{- end }}
        {{- with $.Values.tls.secretName }}
        - {name: tls, secret: {secretName: {{ quote . }}, defaultMode: 288}}
        {{- end }}
        {{- with $.Values.pods.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $own.volume.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ $own.volume.size }}}
{{- end }}
