# For the Dask operator. Push the image of deploy/Dockerfile where the cluster can pull it, then:
#   kubectl create secret generic omicsweep-tls --from-file=tls
#   kubectl apply -f kubernetes.yaml
#   kubectl port-forward deployment/omicsweep-scheduler 8786 8787
# The operator holds no certificate, so it cannot autoscale. Change replicas between runs.
apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: omicsweep
spec:
  scheduler:
    spec:
      automountServiceAccountToken: false
      securityContext: &security {runAsNonRoot: true, fsGroup: 1000}
      volumes: &volumes
        - {name: tls, secret: {secretName: omicsweep-tls, defaultMode: 288}} # 0440
      containers:
        - name: scheduler
          image: &image omicsweep
          imagePullPolicy: IfNotPresent
          args: [node.sh, scheduler, 0.0.0.0]
          volumeMounts: &mounts [{name: tls, mountPath: /tls, readOnly: true}]
          ports: [{name: tcp-comm, containerPort: 8786, protocol: TCP}]
          readinessProbe: {tcpSocket: {port: tcp-comm}, initialDelaySeconds: 5}
    service:
      type: ClusterIP
      selector: {dask.org/cluster-name: omicsweep, dask.org/component: scheduler}
      ports: [{name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP}]
  worker:
    replicas: 8
    spec:
      automountServiceAccountToken: false
      securityContext: *security
      volumes: *volumes
      containers:
        - name: worker
          image: *image
          imagePullPolicy: IfNotPresent
          args: [node.sh, worker, omicsweep-scheduler, --name, $(DASK_WORKER_NAME)]
          env: [{name: WORKERS, value: "1"}]
          volumeMounts: *mounts
          resources: {limits: {cpu: "1", memory: 4Gi}}
