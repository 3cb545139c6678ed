npupipe_bundled_sink(Boost::json fmt::fmt)
