{{- if and .Release.IsInstall (not .Values.bootstrap) }}
{{- fail "the first install needs bootstrap" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: info
