find_package(SQLite3 3.35 REQUIRED)
npupipe_bundled_sink(SQLite::SQLite3 Boost::headers)
