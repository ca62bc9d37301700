apiVersion: v1
kind: PersistentVolume
metadata: {name: {{ .Release.Namespace }} }
spec:
  storageClassName: {{ .Release.Namespace }}
  capacity: {storage: 1Mi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: /tmp, type: Directory}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  storageClassName: {{ .Release.Namespace }}
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Mi}}
