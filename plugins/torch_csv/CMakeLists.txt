npupipe_bundled_sink()
