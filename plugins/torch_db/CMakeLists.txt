npupipe_bundled_sink(npupipe_database Boost::json)
