npupipe_bundled_sink(Boost::headers)
