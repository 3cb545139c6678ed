# What a wheel is built against, and bundles.
channels: [conda-forge]
dependencies:
  - fmt=12.1
  - libarchive=3.8.5
  - libboost-headers=1.90
  - libdeflate=1.25
  - libsqlite 3.52.0 ^h(0c1763c|022381a)_0$  # the builds without ICU, which is larger than all the rest
  - prometheus-cpp=1.3
  - simdjson=4.2.4
  - yaml-cpp=0.8
