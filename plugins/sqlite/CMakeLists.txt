npupipe_bundled_sink(SQLite::SQLite3 Boost::headers)
