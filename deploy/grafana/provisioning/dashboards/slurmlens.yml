apiVersion: 1
providers:
  - name: slurmlens
    folder: Slurm
    type: file
    options:
      path: /usr/share/slurmlens/grafana/dashboards
