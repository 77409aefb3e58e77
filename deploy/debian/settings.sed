# Turns deploy/slurmlensd.toml into the package's configuration.
s|^#http = .*|http = ["127.0.0.1:6840", "unix:/run/slurmlens/http.sock"]|
s|^#grpc = .*|grpc = ["127.0.0.1:6841", "unix:/run/slurmlens/grpc.sock"]|
s|^#sources = .*|sources = ["scheduler", "fairshare", "licenses"]|
