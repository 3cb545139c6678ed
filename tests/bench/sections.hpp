// The benchmarks that share one program. Each prints rows of the table.
#pragma once

namespace npupipe::test {

void measure_hop();
void measure_actors();
void measure_exports();
void measure_imports();
void measure_vendor();
void measure_analyse();
void measure_analyses();
void measure_memory();
void measure_merge();
void measure_cores();
void measure_sampling();

}  // namespace npupipe::test
