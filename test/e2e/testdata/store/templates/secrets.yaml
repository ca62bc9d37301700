apiVersion: v1
kind: Secret
metadata: {name: looked-up}
data:
  password: {{ dig "data" "password" (randAlphaNum 20 | b64enc) (lookup "v1" "Secret" .Release.Namespace "looked-up") | quote }}
---
apiVersion: v1
kind: Secret
metadata: {name: unguarded}
stringData:
  password: {{ randAlpha 20 }}
  edition: {{ quote .Values.edition }}
---
apiVersion: v1
kind: Secret
metadata: {name: first-only, annotations: {helm.sh/hook: pre-install}}
data:
  password: {{ randAlphaNum 20 | b64enc | quote }}
