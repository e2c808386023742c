"""The benchmark that `make bench` runs. It needs Linux."""
