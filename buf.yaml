version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  except:
    - SERVICE_SUFFIX # The service is slurmlens.v1.Slurmlens.
breaking:
  use:
    - FILE
