// Prints hashes of all that the runtime answers. Usage: golden [--trace] SAMPLES [DATABASE...]
#include <string.h>

#include "support.h"
#include "work.h"

int main(int argc, char **argv) {
    bool traces = argc > 1 && strcmp(argv[1], "--trace") == 0;
    int first = traces ? 2 : 1;
    if (argc <= first) {
        exit_with_error("usage", "golden [--trace] SAMPLES [DATABASE...]");
    }
    print_digests(argv + first, argc - first, traces);
    return 0;
}
