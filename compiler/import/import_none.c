// The importer of a compiler that is built without Assimp.
#include "model_files.h"

tn_import tn_import_model(tn_importer *, const char *, tn_model_space) {
    return (tn_import){.error = "this compiler was built without Assimp, which reads glTF and FBX"};
}

void tn_stop_importer(tn_importer *) {
}
