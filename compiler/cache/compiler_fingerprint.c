#include "cache.h"

#include <utf8proc.h>
#include <yajl/yajl_version.h>
#include <yaml.h>

#include "compiler/platform/file.h"

static_assert(sizeof TN_SOURCE_DIGEST > 32, "cache.mk must give a hash of the compiler's sources");

uint64_t tn_compute_compiler_fingerprint() {
    // Querying Assimp's version would load it, so its file's size and time are hashed instead.
    tn_file_stamp assimp = tn_get_file_stamp(TN_ASSIMP_PATH);
    int64_t properties[] = {sizeof(void *), alignof(double), assimp.size, assimp.modification_time};
    uint64_t digest = tn_hash(properties, sizeof properties, 0);
    digest = tn_digest_string(digest, yaml_get_version_string());
    digest = tn_digest_number(digest, (uint64_t)yajl_version());
    digest = tn_digest_string(digest, utf8proc_version());
    return tn_digest_string(digest, TN_SOURCE_DIGEST);
}
