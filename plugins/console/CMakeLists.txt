npupipe_bundled_sink(fmt::fmt)
