# A whole configuration. To extend one that you have, take `rule_files` and the scrape job.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - rules.yml
  - alerts.yml

scrape_configs:
  - job_name: slurmlens
    static_configs:
      # Every daemon of every cluster. They need no labels.
      - targets: ["127.0.0.1:6840"]
