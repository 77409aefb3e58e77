# Only for a Grafana that has no Prometheus data source yet.
apiVersion: 1
datasources:
  - name: Prometheus for slurmlens
    uid: slurmlens-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      timeInterval: 30s # The scrape interval.
